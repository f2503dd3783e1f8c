import { invalid } from '../../input/readers.js';
import type { Launcher } from './launcher.js';

/** One connection for each host, made as the user's own config says. */
export const ssh: Launcher = {
  ownKeys: ['sshConfig'],
  installing: "Install OpenSSH's client (Debian: openssh-client)",
  advice: 'Check that ssh logs in there without asking anything, and that iodyno is installed there (--remote-command)',

  launches({ hosts, sshConfig, command, hostTimeout }) {
    if (hosts.length === 0) throw invalid('via.hosts', undefined, 'Name the hosts, with --hosts a,b or --hostfile');
    const settings = [
      'BatchMode=yes',
      `ConnectTimeout=${Math.ceil(hostTimeout / 1e9)}`,
      // What a config sets up for a login would break the streams, or clash when many connections ask for it.
      'RequestTTY=no',
      'RemoteCommand=none',
      'ClearAllForwardings=yes',
    ];
    const options = [...(sshConfig === null ? [] : ['-F', sshConfig]), ...settings.flatMap((one) => ['-o', one])];
    return hosts.map((host) => ({
      argv: ['ssh', ...options, '--', host, command],
      // BatchMode does not reach the ssh that ProxyJump starts.
      env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' },
      attach(roster) {
        roster.expect([host]);
        return (line) => roster.hear(host, line);
      },
    }));
  },
};
