import { type RefCallback, useCallback, useState } from "react";
import { type Problem, problemsOf } from "@/lib/protocol/errors";
import { describeProblem, describeProblems, messageOf } from "./api";

const PROBLEM_EVENT = "holdpoint:problem";

interface FormField {
  box: HTMLElement;
  control: HTMLInputElement;
  /** The parts of the request that it fills. */
  paths: string[];
}

function fieldsOf(form: HTMLFormElement): FormField[] {
  return [...form.querySelectorAll<HTMLElement>("[data-field]")].flatMap((box) => {
    const control = box.querySelector<HTMLInputElement>("input, textarea, select");
    return control ? { box, control, paths: (box.dataset.field || control.name).split(" ") } : [];
  });
}

function show({ box }: FormField, text: string | null): void {
  box.dispatchEvent(new CustomEvent(PROBLEM_EVENT, { detail: text }));
}

/** The field that fills most of the problem's path, and the problem under that field's label. */
function place({ path, message }: Problem, fields: FormField[]): { field: FormField; text: string } | null {
  const parts = path.split(".");
  for (let length = parts.length; path && length > 0; length--) {
    const field = fields.find(({ paths }) => paths.includes(parts.slice(0, length).join(".")));
    const label = field?.control.labels?.[0]?.textContent;
    if (field && label) return { field, text: describeProblem(label, parts.slice(length), message) };
  }
  return null;
}

export function clearProblems(form: HTMLFormElement): void {
  for (const field of fieldsOf(form)) show(field, null);
}

/** Shows each problem of a refusal beside its field, and goes to the first. Gives what is left to say of the form as a whole. */
export function showProblems(form: HTMLFormElement, error: unknown): string | null {
  const [problems, fields] = [problemsOf(error), fieldsOf(form)];
  if (problems.length === 0) return messageOf(error);
  const placed = problems.map((problem) => place(problem, fields));
  const texts = fields.flatMap((field) => {
    const text = placed.find((one) => one?.field === field)?.text;
    return text ? { field, text } : [];
  });
  for (const { field, text } of texts) {
    show(field, text);
    field.box.closest("details")?.setAttribute("open", "");
  }
  texts[0]?.field.control.focus({ preventScroll: true });
  texts[0]?.field.box.scrollIntoView({ block: "center" });
  return describeProblems(problems.filter((_, index) => !placed[index])) || null;
}

interface FieldBox {
  "data-field": string;
  ref: RefCallback<HTMLElement>;
  onInput(): void;
}

/** Gives the problem that a field shows until it is edited or sent again, and the props of the element around it. */
export function useFieldProblem(path = ""): [string | null, FieldBox] {
  const [problem, setProblem] = useState<string | null>(null);
  const ref = useCallback((box: HTMLElement) => {
    const listener = (event: Event): void => setProblem((event as CustomEvent<string | null>).detail);
    box.addEventListener(PROBLEM_EVENT, listener);
    return () => box.removeEventListener(PROBLEM_EVENT, listener);
  }, []);
  return [problem, { "data-field": path, ref, onInput: () => setProblem(null) }];
}
