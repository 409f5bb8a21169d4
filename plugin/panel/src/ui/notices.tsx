import { Alert, Skeleton } from "@mui/material";
import { type ReactNode, useRef } from "react";
import type { Answered } from "../app/answers";
import { type Action, Run } from "./controls";

export function Loaded<T>({ from, children }: { from: Answered<T>; children(answer: T): ReactNode }): ReactNode {
  if (from.problem) return <Alert severity="error">{from.problem}</Alert>;
  if (from.answer === undefined) return <Skeleton variant="rounded" height={160} animation={false} aria-busy />;
  return children(from.answer);
}

/** For content with the list that changes it. The old stays, dimmed, so that the list keeps the focus. */
export function Replaced<T>({ from, children }: { from: Answered<T>; children(answer: T): ReactNode }) {
  const last = useRef(from);
  const isLoading = from.answer === undefined && !from.problem;
  if (!isLoading) last.current = from;
  return (
    <div className="po-replaced" aria-busy={isLoading}>
      <Loaded from={last.current}>{children}</Loaded>
    </div>
  );
}

/** Says what a page is for, and offers the step that fills it. */
export function Empty({ title, actions, children }: { title: string; actions: Action[]; children: ReactNode }) {
  return (
    <section className="po-card po-empty">
      <svg className="po-emblem" viewBox="0 0 132 64" aria-hidden>
        {[4, 50, 96].map((x) => (
          <g key={x} transform={`translate(${x} 2)`} className={x === 50 ? "po-emblem-missed" : undefined}>
            <rect width="32" height="60" rx="3" />
            <circle cx="16" cy="14" r="6" />
            <path d="M8 26q0-4 4-4h8q4 0 4 4v13h-3v15h-10v-15h-3z" />
          </g>
        ))}
      </svg>
      <h2>{title}</h2>
      {children}
      <div className="po-row">
        {actions.map((action, position) =>
          position ? (
            <Run key={action.label} {...action} color="secondary" />
          ) : (
            <Run key={action.label} {...action} variant="contained" />
          ),
        )}
      </div>
    </section>
  );
}

export function OutOfDate({ text, operator, params }: { text?: string; operator: string; params?: object }) {
  if (!text) return null;
  const again = <Run operator={operator} label="Run again" params={params} color="inherit" />;
  return (
    <Alert severity="warning" action={again}>
      {text}
    </Alert>
  );
}

export function OnDemand({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="po-more">
      <summary>{title}</summary>
      <div className="po-stack">{children}</div>
    </details>
  );
}

export function Sentences({ of }: { of: string[] }) {
  return [...new Set(of)].map((sentence) => (
    <p key={sentence} className="po-quiet">
      {sentence}
    </p>
  ));
}

const MEANINGS: Record<string, string> = {
  lead: "Stands out from chance. Nobody has checked its people yet.",
  confirmed: "A review of its people bore it out.",
  refuted: "A review found it less weak than its tags suggest.",
  fixed: "A retrained detector no longer misses it more than others.",
  suspected: "Its rate rose, though not surely enough to call it worse.",
};

export function State({ is }: { is: string }) {
  return (
    <span className="po-state" data-state={is} title={MEANINGS[is]}>
      {is}
    </span>
  );
}
