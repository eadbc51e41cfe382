import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, inject, test } from 'vitest';
import { Program, projectPath, waitFor } from '../../dev/cluster/programs.ts';

async function runDemo(env = process.env) {
  const demo = new Program(process.execPath, ['--import', 'tsx', 'dev/demo/main.ts'], {
    cwd: projectPath(''),
    env,
  });
  await waitFor('the demo', () => demo.output.includes('Ctrl-C') || !demo.isRunning, 100_000);
  return demo.stop('SIGINT');
}

function expectCommands(stdout: string) {
  expect(stdout).toMatch(
    /\$ gpu-gate check examples.*Did you mean driver\.version.*image-malformed/s,
  );
  expect(stdout).toMatch(/\$ gpu-gate plan .*\n +This change reinstalls the driver on 3 nodes\./);
  expect(stdout).toMatch(
    /\$ gpu-gate doctor .*CRASH +waits.*certificate-untrusted.*1 error, 0 warnings/s,
  );
}

test.skipIf(!inject('tools'))(
  'npm start shows each step with its command, and cleans up on Ctrl-C',
  async () => {
    const { status, stdout, stderr } = await runDemo();
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout).toMatch(
      /old pod.*NO_PROXY +\.example\.com\n.*\$ kubectl .*new pod.*NO_PROXY +\.example\.com,localhost/s,
    );
    expect(stdout).toContain('memory limit 1Gi');
    expect(stdout).toContain('denied the request');
    expectCommands(stdout);
    expect(existsSync(dirname(/KUBECONFIG='(.*)'/.exec(stdout)?.[1] ?? '.'))).toBe(false);
  },
);

test('with no tools to be had, npm start says so and serves the example files', async () => {
  const { stdout } = await runDemo({
    PATH: '/nowhere',
    GPU_GATE_TOOLS: '/nowhere',
    GPU_GATE_NO_DOWNLOAD: '1',
  });
  expect(stdout).toMatch(/No local cluster: .*172\.30\.0\.1.*POST an AdmissionReview/s);
  expectCommands(stdout);
});
