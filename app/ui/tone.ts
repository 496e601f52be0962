export const TONES = {
  neutral: "bg-hover text-muted",
  accent: "bg-accent-soft text-accent",
  ok: "bg-ok-soft text-ok",
  hold: "bg-hold-soft text-hold",
  danger: "bg-danger-soft text-danger",
};

export type Tone = keyof typeof TONES;
