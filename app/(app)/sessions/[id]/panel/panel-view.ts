export type PanelView =
  | { kind: "artifact"; id: string }
  | { kind: "artifacts" }
  | { kind: "files" }
  /** Without a run, the newest turn that changed files. */
  | { kind: "changes"; runId?: string };
