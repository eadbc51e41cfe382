# Name a mirror of these images to build without reaching Docker Hub.
ARG BASE_IMAGE=docker.io/library/node:24-slim

# The bundle is plain JavaScript, so an image for another platform needs no emulation.
FROM --platform=$BUILDPLATFORM ${BASE_IMAGE} AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
# Names a mirror of npm's registry.
ARG NPM_CONFIG_REGISTRY
# Behind a TLS-inspecting proxy: --secret id=ca,src=corporate-ca.crt
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export NODE_EXTRA_CA_CERTS=/run/secrets/ca; fi; \
    npm ci --ignore-scripts
COPY tsconfig.json LICENSE ./
COPY schemas schemas
COPY scripts scripts
COPY src src
# OpenShift runs the image under a user id that it picks.
RUN npm run build && chmod -R a+rX dist package.json LICENSE

# `npm run release` builds this stage once, for all images and for the npm package.
FROM scratch AS bundle
COPY --from=build /build/package.json /build/LICENSE /
COPY --from=build /build/dist /dist

FROM ${BASE_IMAGE}
ENV NODE_ENV=production
COPY --from=bundle / /app/
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
# A library of client-node loads punycode, and the warning would be the one log line that is not JSON.
ENTRYPOINT ["node", "--disable-warning=DEP0040", "/app/dist/gpu-gate.js"]
