import type { Start as Readiness } from "../app/report";
import { Empty } from "../ui/notices";

/** With no report yet: what the dataset has, and the one next step. */
export function Start({ start, purpose }: { start: Readiness; purpose: string }) {
  return (
    <Empty title={purpose} actions={start.actions}>
      <ol className="po-steps">
        {start.has.map(([name, has]) => (
          <li key={name} data-done={has !== null}>
            <b>{name}</b>
            <span className="po-quiet">{has ?? "none yet"}</span>
          </li>
        ))}
      </ol>
      <p>No report yet. {start.text}</p>
    </Empty>
  );
}
