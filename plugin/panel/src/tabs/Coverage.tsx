import { useNotification } from "@fiftyone/state";
import { useContext, useState } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { DatasetName, GridControl } from "../app/context";
import { count } from "../app/format";
import { ask, messageOf } from "../app/server";
import { Heatmap } from "../charts/Heatmap";
import { named, Run, Select, Text } from "../ui/controls";
import { Empty, OnDemand, Replaced, Sentences } from "../ui/notices";

interface Side {
  name: string;
  values: (string | number | boolean)[];
}

interface Counted {
  dimensions: string[];
  rows: Side;
  columns: Side;
  /** `null` where the two values cannot go together. */
  counts: (number | null)[][];
  min_size: number;
  noun: string;
  headline: string;
  required: string[];
  gaps: string[];
  about: string;
}

export function Coverage() {
  const dataset = useContext(DatasetName);
  const notify = useNotification();
  const [axes, setAxes] = useChoice<{ rows: string | null; columns: string | null }>("coverage", {
    rows: null,
    columns: null,
  });
  const [round, setRound] = useState(0);
  const coverage = useAnswer<Counted | null>("coverage", axes, round);

  function setFewest(typed: string) {
    ask(dataset, "set_fewest", { min_size: Number(typed) }).then(
      () => setRound(round + 1),
      (error) => notify({ msg: messageOf(error), variant: "error" }),
    );
  }

  return (
    <Replaced from={coverage}>
      {(counted) => {
        if (!counted) {
          return (
            <Empty title="Who is missing from the data?" actions={[{ operator: "tag", label: "Tag people" }]}>
              <p>Nothing to count yet. Tag the people, or open a dataset whose boxes or images have attributes.</p>
            </Empty>
          );
        }
        const options = named(counted.dimensions);
        const known = (name: string | null) => (name !== null && counted.dimensions.includes(name) ? name : null);
        const shown = {
          rows: known(axes.rows) ?? counted.rows.name,
          columns: known(axes.columns) ?? counted.columns.name,
        };
        return (
          <>
            <div className="po-row po-wrap po-form">
              <Select
                label="Rows"
                value={shown.rows}
                options={options}
                onChange={(rows) => setAxes({ ...shown, rows })}
              />
              <Select
                label="Columns"
                value={shown.columns}
                options={options}
                onChange={(columns) => setAxes({ ...shown, columns })}
              />
              <Text label={`Fewest ${counted.noun}`} value={String(counted.min_size)} onChange={setFewest} isNumber />
            </div>
            <Counts counted={counted} />
            <section className="po-card" aria-label="Required">
              <div className="po-row po-wrap">
                <h3 className="po-grow">Required combinations</h3>
                <Run operator="coverage" label="State them" params={{ min_size: counted.min_size }} color="secondary" />
              </div>
              <Sentences of={counted.required.length ? counted.required : ["None are stated."]} />
            </section>
            <OnDemand title={counted.headline}>
              <Sentences of={[...counted.gaps, counted.about]} />
            </OnDemand>
          </>
        );
      }}
    </Replaced>
  );
}

function Counts({ counted }: { counted: Counted }) {
  const grid = useContext(GridControl);
  const { rows, columns, counts, min_size: fewest } = counted;
  const asAxis = ({ name, values }: Side) => ({ name, values: values.map(String) });
  return (
    <section className="po-card" aria-label="Counts">
      <Heatmap
        rows={asAxis(rows)}
        columns={asAxis(columns)}
        cell={(row, column) => {
          const people = counts[row]?.[column] ?? null;
          if (people === null) return null;
          const needed = Math.max(fewest - people, 0);
          const values = [
            [rows.name, rows.values[row]],
            [columns.name, columns.values[column]],
          ];
          const name = JSON.stringify(values);
          return {
            text: count(people),
            note: needed ? `${count(needed)} short` : undefined,
            heat: needed && 0.25 + (0.5 * needed) / fewest,
            isPressed: grid.shown === name,
            onClick: people ? () => grid.show(name, "show_combination", { values }) : undefined,
          };
        }}
      />
      <p className="po-quiet">How many have each pair of values. Orange is too few to judge a detector by.</p>
    </section>
  );
}
