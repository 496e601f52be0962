/** Where commands see the workspace. */
export const SANDBOX_ROOT = "/workspace";

export interface Workspace {
  sessionId: string;
  /** Null for a session's private folder. */
  id: string | null;
  kind: "private" | "directory" | "git";
  /** A directory that a member made, and that Holdpoint keeps. */
  project?: true;
  /** Its real path on the server. */
  root: string;
  readOnly: boolean;
  /** Set where it stands for the session's home, temp or skills folder: where commands see that. */
  mountedAt?: string;
  /** What its page tells the model. */
  instructions?: string | null;
  /** `isApproved` where an admin or the session's owner wrote it. */
  setup?: { command: string; workspaceName: string; isApproved: boolean };
  /** What a git workspace is cloned from. */
  origin?: { address: string; connectionId: string | null };
}
