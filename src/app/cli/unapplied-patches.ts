// gpu-gate applies no Kustomize patch, so a command must say that it works without them.
import { asDocument, isKustomization } from '../../core/sources/gitops/document.ts';
import type { Input, Manifest, OtherDocument } from '../../core/sources/manifest.ts';
import {
  asUnappliedPatch,
  BUILD_OVERLAY,
  type Unchecked,
  uncheckedIn,
} from '../../core/sources/unchecked.ts';
import { kustomizePatches } from '../../io/files/kustomize.ts';
import { isNvidiaResource } from '../../model/api/nvidia.ts';

const inKustomization = (each: Manifest | OtherDocument): boolean =>
  asDocument(each).some(isKustomization);

/** The patches of NVIDIA's resources. A release reports its own patches. */
export function unappliedPatches(input: Input): Unchecked[] {
  const kustomizations = {
    ...input,
    manifests: input.manifests.filter(inKustomization),
    others: input.others.filter(inKustomization),
    templates: [],
  };
  return [
    ...uncheckedIn(input, kustomizations).filter(({ message }) => message.includes(BUILD_OVERLAY)),
    ...kustomizePatches(input)
      .filter(({ object }) => isNvidiaResource(object))
      .map(asUnappliedPatch),
  ];
}
