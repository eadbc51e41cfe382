// test/long/upgrade-from-release.test.ts has the other operand mode, Helm 3 and Helm's other flags.
import { describeUpgrade } from '../support/upgrade/scenario.ts';

describeUpgrade({ operands: 'builtin', helm: 'helm', flags: ['--reuse-values'] });
