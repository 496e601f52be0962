/** A program that runs the command which follows its own options. */
export interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands of its own stand before the command. */
  operands?: number;
  /** Options whose value is a line for a shell. */
  script?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** Options whose value is the folder to run in. */
  folder?: string;
  /** Options with which, given no command, it starts a shell. */
  shell?: string;
  /** Given no command, it starts a shell. */
  isShell?: true;
  /** It joins the command's words and hands them to a shell. */
  joins?: true;
  /** It runs a project's own tools, so a rule that allows it allows them. */
  isRunner?: true;
}

const npx: Wrapper = { valued: "-p --package -w --workspace", script: "-c --call", isRunner: true };
const runner: Wrapper = { isRunner: true };
const uv: Wrapper = {
  valued: "-p --python --with --from --project --directory --package --extra --group --env-file",
  isRunner: true,
};
const su: Wrapper = {
  valued: "-s --shell -g --group -G -u --user -w",
  script: "-c --command --session-command",
  isShell: true,
  operands: 1,
};

/** By program, or by program and subcommand. */
export const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    sudo: {
      valued: `-u --user -g --group -h --host -p --prompt -C --close-from -R --chroot -r --role -t --type
        -T --command-timeout -U --other-user`,
      folder: "-D --chdir",
      inert: "-l --list -e --edit",
      shell: "-s --shell -i --login",
    },
    doas: { valued: "-u -C", shell: "-s" },
    pkexec: { valued: "--user" },
    su,
    runuser: { ...su, operands: 0 },
    sg: { operands: 1, script: "-c", joins: true },
    env: { valued: "-u --unset -a --argv0 -S --split-string", folder: "-C --chdir" },
    command: { inert: "-v -V" },
    builtin: {},
    exec: { valued: "-a" },
    nohup: {},
    setsid: {},
    busybox: {},
    toybox: {},
    unbuffer: {},
    chronic: {},
    fakeroot: {},
    eatmydata: {},
    caffeinate: { valued: "-t -w" },
    valgrind: {},
    proxychains: { valued: "-f" },
    torsocks: {},
    prlimit: { valued: "-p --pid" },
    setpriv: { valued: "--reuid --regid --groups --inh-caps --bounding-set" },
    "xvfb-run": { valued: "-n --server-num -s --server-args -e --error-file -f --auth-file" },
    "systemd-run": { valued: "-u --unit -p --property -E --setenv --uid --gid" },
    time: { valued: "-f --format -o --output" },
    timeout: { valued: "-s --signal -k --kill-after", operands: 1 },
    nice: { valued: "-n --adjustment" },
    ionice: { valued: "-c --class -n --classdata" },
    chrt: { operands: 1 },
    taskset: { operands: 1 },
    stdbuf: { valued: "-i --input -o --output -e --error" },
    chroot: { isShell: true, valued: "--userspec --groups", operands: 1 },
    unshare: { isShell: true, valued: "-S --setuid -G --setgid -R --root -w --wd" },
    nsenter: { valued: "-t --target -S --setuid -G --setgid" },
    strace: { valued: "-e -o --output -p -s -u -E -P -a -I -b" },
    ltrace: { valued: "-e -o --output -p -s -u" },
    flock: { valued: "-w --timeout -E --conflict-exit-code", script: "-c --command", operands: 1 },
    script: { valued: "-E -I -O -B -T -m", script: "-c --command", isShell: true, operands: 1 },
    watch: { valued: "-n --interval", joins: true },
    npx,
    bunx: npx,
    "npm exec": npx,
    "npm x": npx,
    "pnpm exec": runner,
    "pnpm dlx": runner,
    "yarn exec": runner,
    "yarn dlx": runner,
    "bundle exec": runner,
    "poetry run": runner,
    "pipenv run": runner,
    "pipx run": runner,
    "uv run": uv,
    uvx: uv,
    "cross-env": runner,
    "conda run": { valued: "-n --name -p --prefix", isRunner: true },
  } satisfies Record<string, Wrapper>),
);
