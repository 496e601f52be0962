/** What a call does, which decides the rules that bear on it. */
export type Effect =
  | "runs_command"
  | "reads_file"
  | "searches_files"
  | "writes_file"
  | "edits_file"
  | "fetches_url"
  | "reaches_host"
  | "sends_request"
  | "pushes_commits"
  | "runs_sql"
  | "opens_pull_request"
  | "keeps_memory"
  | "harmless"
  | "unknown";

interface EffectFacts {
  /** The `tool` of the rules whose patterns describe it. Null where a rule can only name the tool. */
  ruleTool: "shell" | "read" | "write" | "network" | "request" | "push" | "sql" | null;
  readOnly: boolean;
  changesFiles: boolean;
  /** It spends the hosts that a person let through for one command. */
  usesGrantedHosts: boolean;
}

const EFFECTS: Record<Effect, EffectFacts> = {
  runs_command: { ruleTool: "shell", readOnly: false, changesFiles: true, usesGrantedHosts: true },
  reads_file: { ruleTool: "read", readOnly: true, changesFiles: false, usesGrantedHosts: false },
  searches_files: { ruleTool: "read", readOnly: true, changesFiles: false, usesGrantedHosts: false },
  writes_file: { ruleTool: "write", readOnly: false, changesFiles: true, usesGrantedHosts: false },
  edits_file: { ruleTool: "write", readOnly: false, changesFiles: true, usesGrantedHosts: false },
  fetches_url: { ruleTool: "network", readOnly: false, changesFiles: false, usesGrantedHosts: true },
  reaches_host: { ruleTool: "network", readOnly: false, changesFiles: false, usesGrantedHosts: false },
  sends_request: { ruleTool: "request", readOnly: false, changesFiles: false, usesGrantedHosts: false },
  pushes_commits: { ruleTool: "push", readOnly: false, changesFiles: false, usesGrantedHosts: false },
  runs_sql: { ruleTool: "sql", readOnly: false, changesFiles: true, usesGrantedHosts: false },
  opens_pull_request: { ruleTool: null, readOnly: false, changesFiles: false, usesGrantedHosts: false },
  keeps_memory: { ruleTool: null, readOnly: false, changesFiles: false, usesGrantedHosts: false },
  harmless: { ruleTool: null, readOnly: true, changesFiles: false, usesGrantedHosts: false },
  unknown: { ruleTool: null, readOnly: false, changesFiles: false, usesGrantedHosts: false },
};

export type ToolIcon =
  | "terminal"
  | "output"
  | "file"
  | "new_file"
  | "pen"
  | "search"
  | "globe"
  | "list"
  | "clip"
  | "plug"
  | "branch"
  | "database"
  | "book"
  | "memory"
  | "agent";

interface OwnFacts {
  effect: Effect;
  /** The argument that says what it acts on. Null where it takes all of them to say so. */
  subject: string | null;
  /** The verb and the picture on its row in the chat. */
  label: string;
  icon: ToolIcon;
  /** The title of its approval card. */
  question: string;
  description: string;
  /** What a person may change before approving. */
  editable: { key: string; label: string } | "all arguments" | "nothing";
}

/** All that the policy, the agent and the pages know of each built-in tool. */
const TOOLS = {
  shell: {
    effect: "runs_command",
    subject: "command",
    label: "Run",
    icon: "terminal",
    question: "Run this command?",
    description: "Runs a command",
    editable: { key: "command", label: "Command" },
  },
  shell_output: {
    effect: "harmless",
    subject: null,
    label: "Check background job",
    icon: "output",
    question: "Read this background job?",
    description: "Reads the output of a background job",
    editable: "all arguments",
  },
  shell_kill: {
    effect: "harmless",
    subject: null,
    label: "End background job",
    icon: "terminal",
    question: "End this background job?",
    description: "Ends a background job",
    editable: "all arguments",
  },
  read: {
    effect: "reads_file",
    subject: "file_path",
    label: "Read",
    icon: "file",
    question: "Read this file?",
    description: "Reads a file",
    editable: "all arguments",
  },
  glob: {
    effect: "searches_files",
    subject: "pattern",
    label: "Find files",
    icon: "search",
    question: "Look for these files?",
    description: "Finds files by name",
    editable: "all arguments",
  },
  grep: {
    effect: "searches_files",
    subject: "pattern",
    label: "Search",
    icon: "search",
    question: "Search these files?",
    description: "Searches the text of files",
    editable: "all arguments",
  },
  write: {
    effect: "writes_file",
    subject: "file_path",
    label: "Write",
    icon: "new_file",
    question: "Write this file?",
    description: "Writes a file",
    editable: { key: "content", label: "New content" },
  },
  edit: {
    effect: "edits_file",
    subject: "file_path",
    label: "Edit",
    icon: "pen",
    question: "Make this edit?",
    description: "Edits a file",
    editable: { key: "new_string", label: "Replacement text" },
  },
  attach_file: {
    effect: "reads_file",
    subject: "file_path",
    label: "Attach",
    icon: "clip",
    question: "Attach this file?",
    description: "Makes a file a download",
    editable: "all arguments",
  },
  webfetch: {
    effect: "fetches_url",
    subject: "url",
    label: "Fetch",
    icon: "globe",
    question: "Fetch this address?",
    description: "Fetches a web page",
    editable: { key: "url", label: "Address" },
  },
  network: {
    effect: "reaches_host",
    subject: "host",
    label: "Reach",
    icon: "globe",
    question: "Let commands reach this host?",
    description: "Lets a command connect to a host",
    editable: "nothing",
  },
  request: {
    effect: "sends_request",
    subject: null,
    label: "Send",
    icon: "plug",
    question: "Send this request?",
    description: "Sends a request through a connection",
    editable: "nothing",
  },
  push: {
    effect: "pushes_commits",
    subject: null,
    label: "Push",
    icon: "branch",
    question: "Make this push?",
    description: "Pushes to a repository",
    editable: "nothing",
  },
  sql: {
    effect: "runs_sql",
    subject: "query",
    label: "Query",
    icon: "database",
    question: "Run this statement?",
    description: "Runs a statement on a database",
    editable: { key: "query", label: "Statement" },
  },
  pull_request: {
    effect: "opens_pull_request",
    subject: "title",
    label: "Propose",
    icon: "branch",
    question: "Open this pull request?",
    description: "Pushes a branch and opens a pull request",
    editable: { key: "body", label: "Description" },
  },
  task: {
    effect: "harmless",
    subject: "description",
    label: "Subagent",
    icon: "agent",
    question: "Start this subagent?",
    description: "Hands work to a subagent",
    editable: { key: "prompt", label: "Instructions" },
  },
  skill: {
    effect: "harmless",
    subject: "name",
    label: "Use skill",
    icon: "book",
    question: "Load this skill?",
    description: "Loads a skill",
    editable: "nothing",
  },
  remember: {
    effect: "keeps_memory",
    subject: "text",
    label: "Remember",
    icon: "memory",
    question: "Remember this?",
    description: "Keeps a fact for later sessions",
    editable: { key: "text", label: "Memory" },
  },
  search_sessions: {
    effect: "harmless",
    subject: null,
    label: "Search earlier sessions",
    icon: "search",
    question: "Search your earlier sessions?",
    description: "Searches the person's earlier sessions",
    editable: "all arguments",
  },
  question: {
    effect: "harmless",
    subject: "question",
    label: "Ask",
    icon: "list",
    question: "Let the agent ask this?",
    description: "Asks a question",
    editable: "all arguments",
  },
  todowrite: {
    effect: "harmless",
    subject: null,
    label: "Update the to-do list",
    icon: "list",
    question: "Update the to-do list?",
    description: "Updates the to-do list",
    editable: "all arguments",
  },
  retrieve_output: {
    effect: "harmless",
    subject: null,
    label: "Read stored output",
    icon: "output",
    question: "Read this stored output?",
    description: "Reads stored output",
    editable: "all arguments",
  },
} satisfies Record<string, OwnFacts>;

export type BuiltInToolName = keyof typeof TOOLS;
export const BUILT_IN_TOOL_NAMES = Object.keys(TOOLS);
export type ToolFacts = OwnFacts & EffectFacts;

const FACTS = new Map<string, ToolFacts>(
  Object.entries(TOOLS).map(([name, facts]) => [name, { ...facts, ...EFFECTS[facts.effect] }]),
);

export function isBuiltInTool(name: string): name is BuiltInToolName {
  return FACTS.has(name);
}

/** Nothing is assumed of an MCP server's tool, or of a name that the model made up. */
export function factsOf(name: string): ToolFacts {
  return (
    FACTS.get(name) ?? {
      effect: "unknown",
      subject: null,
      label: name,
      icon: "plug",
      question: `Use ${name}?`,
      description: `Uses the tool ${name}`,
      editable: "all arguments",
      ...EFFECTS.unknown,
    }
  );
}

/** How `shell_output` ends its result while there is more to wait for. */
export const STILL_RUNNING = "Still running";
