import type { ReactNode } from "react";
import { Button } from "./button";
import { CodeBlock } from "./code";
import { Dialog, DialogActions } from "./dialog";

interface SecretDialogProps {
  title: string;
  description: string;
  secret: string;
  onClose(): void;
}

/** Shows something that the server will not give out again. */
export function SecretDialog({ secret, ...dialog }: SecretDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <CodeBlock code={secret} />
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
