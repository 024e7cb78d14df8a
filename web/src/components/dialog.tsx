import { type ComponentChildren, render } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: ComponentChildren;
  /** Called on Escape. The dialog is open for as long as it is rendered. */
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog. It holds the focus, and gives it back when it goes. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleID = useId();
  useLayoutEffect(() => {
    const element = dialog.current as HTMLDialogElement;
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={titleID} onCancel={onClose}>
      <h2 id={titleID}>{title}</h2>
      {children}
    </dialog>
  );
}

/** Asks before something that would lose work. `action` names the button that goes ahead, such as "Replace". */
export function confirmed(question: string, action: string): Promise<boolean> {
  const host = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      render(null, host);
      host.remove();
      resolve(yes);
    };
    render(
      <Dialog title={question} onClose={() => answer(false)}>
        <div class="actions">
          <button type="button" value="cancel" onClick={() => answer(false)}>
            Cancel
          </button>
          <button type="button" value="confirm" class="primary" onClick={() => answer(true)}>
            {action}
          </button>
        </div>
      </Dialog>,
      host,
    );
  });
}
