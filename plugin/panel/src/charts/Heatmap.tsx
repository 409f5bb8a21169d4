import type { CSSProperties } from "react";

export interface Axis {
  name: string;
  values: string[];
}

export interface HeatCell {
  text: string;
  note?: string;
  /** From 0 to 1. */
  heat: number;
  tone?: "good";
  isPressed?: boolean;
  onClick?(): void;
}

interface Props {
  rows: Axis;
  columns: Axis;
  /** `null` leaves it blank. */
  cell(row: number, column: number): HeatCell | null;
}

/** A table, so that each cell can be reached by keyboard and read aloud. */
export function Heatmap({ rows, columns, cell }: Props) {
  return (
    <div className="po-scroll">
      <table className="po-heatmap">
        <thead>
          {columns.name && (
            <tr>
              <td />
              <th className="po-axis" colSpan={columns.values.length}>
                {columns.name}
              </th>
            </tr>
          )}
          <tr>
            <td className="po-axis">{rows.name}</td>
            {columns.values.map((value) => (
              <th key={value} scope="col" style={{ width: `${99 / columns.values.length}%` }}>
                {value}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.values.map((rowValue, row) => (
            <tr key={rowValue}>
              <th scope="row">{rowValue}</th>
              {columns.values.map((columnValue, column) => (
                <td key={columnValue}>
                  <Cell cell={cell(row, column)} place={`${rowValue}, ${columnValue}`} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Cell({ cell, place }: { cell: HeatCell | null; place: string }) {
  if (!cell) return <span className="po-cell po-blank" />;
  const look = { "data-tone": cell.tone, style: { "--heat": `${Math.round(70 * cell.heat)}%` } as CSSProperties };
  const content = (
    <>
      <b>{cell.text}</b> {cell.note && <small>{cell.note}</small>}
    </>
  );
  if (!cell.onClick) {
    return (
      <span className="po-cell" {...look}>
        {content}
      </span>
    );
  }
  const label = `${place}: ${cell.text} ${cell.note ?? ""}`.trim();
  return (
    <button
      type="button"
      className="po-cell"
      {...look}
      aria-label={label}
      aria-pressed={cell.isPressed}
      onClick={cell.onClick}
    >
      {content}
    </button>
  );
}
