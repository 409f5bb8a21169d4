import { useContext, useState } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { GridControl } from "../app/context";
import { count } from "../app/format";
import { BarRow } from "../charts/bars";
import { Heatmap } from "../charts/Heatmap";
import { colorOf, Legend, Line, Plot } from "../charts/Plot";
import { type Point, Scatter } from "../charts/Scatter";
import { named, Run, Select, Switch } from "../ui/controls";
import { Empty, OnDemand, OutOfDate, Replaced, Sentences } from "../ui/notices";
import { OneCrop } from "./OneCrop";

const CHARTS = [
  ["confusion", "Confusion"],
  ["cosines", "Cosines"],
  ["curves", "Precision"],
  ["correlation", "Correlation"],
  ["crop", "One crop"],
] as const;
type Chart = (typeof CHARTS)[number][0];

interface Diagnosis {
  /** Each dimension's balanced accuracy and its interval, where it has labels. */
  accuracies: [string, [number | null, number, number] | null][];
  correlations: (number | null)[][];
  staleness: string;
  about: string;
  dimension: string;
  summary: string;
  confusion: { labels: string[]; tags: string[]; counts: number[][] } | null;
  axes: [string, string];
  points: Point[];
  recalls: number[];
  curves: [string, { zero_shot: number[]; probe: number[]; zero_shot_ap: number; probe_ap: number }][];
}

export function Quality() {
  const [dimension, choose] = useChoice<string | null>("dimension", null);
  const quality = useAnswer<{ is_tagged: boolean; diagnosis: Diagnosis | null }>("quality", { dimension });
  return (
    <Replaced from={quality}>
      {({ is_tagged, diagnosis }) => {
        if (diagnosis) return <Evaluated diagnosis={diagnosis} choose={choose} />;
        const action = is_tagged
          ? { operator: "evaluate_tags", label: "Evaluate tags" }
          : { operator: "tag", label: "Tag people" };
        return (
          <Empty title="How far can the tags be trusted?" actions={[action]}>
            <p>
              No evaluation yet. With labels it measures each tag's accuracy. Without them it still shows how the crops
              spread, and which tags move together.
            </p>
          </Empty>
        );
      }}
    </Replaced>
  );
}

function Evaluated({ diagnosis, choose }: { diagnosis: Diagnosis; choose(dimension: string): void }) {
  const grid = useContext(GridControl);
  const [chart, setChart] = useChoice<Chart>("quality chart", diagnosis.confusion ? "confusion" : "cosines");
  const [crop, setCrop] = useState<string | null>(null);
  const names = diagnosis.accuracies.map(([name]) => name);

  function showCrop(id: string) {
    setCrop(id);
    grid.show(`crop ${id}`, "show_crop", { crop: id });
  }

  return (
    <>
      <div className="po-row">
        <Select label="Dimension" value={diagnosis.dimension} options={named(names)} onChange={choose} />
        <Run operator="evaluate_tags" label="Evaluate" color="secondary" />
      </div>
      <OutOfDate text={diagnosis.staleness} operator="evaluate_tags" />
      <section className="po-card" aria-label="Chart">
        <p>{diagnosis.summary}</p>
        <Switch label="Chart" value={chart} options={CHARTS} onChange={setChart} />
        {chart === "confusion" && <Confusion diagnosis={diagnosis} />}
        {chart === "cosines" && (
          <>
            <Scatter
              key={diagnosis.dimension}
              points={diagnosis.points}
              axes={diagnosis.axes}
              chosen={crop}
              onChoose={showCrop}
            />
            <Sentences of={["How like each crop is to two values' prompts. Choose a point to see its crop."]} />
          </>
        )}
        {chart === "curves" && <Curves diagnosis={diagnosis} />}
        {chart === "correlation" && <Correlation names={names} correlations={diagnosis.correlations} />}
        {chart === "crop" && <OneCrop key={diagnosis.dimension} crop={crop} dimension={diagnosis.dimension} />}
      </section>
      <Accuracies diagnosis={diagnosis} choose={choose} />
      <OnDemand title="Origin">
        <Sentences of={[diagnosis.about]} />
      </OnDemand>
    </>
  );
}

function Accuracies({ diagnosis, choose }: { diagnosis: Diagnosis; choose(dimension: string): void }) {
  const rows = diagnosis.accuracies.map(([name, estimate]) => {
    if (!estimate || estimate[0] === null) return null;
    const [value, low, high] = estimate;
    return (
      <BarRow
        key={name}
        label={name}
        share={value}
        interval={[low, high]}
        tone="good"
        figure={value.toFixed(2)}
        isPressed={name === diagnosis.dimension}
        onClick={() => choose(name)}
      />
    );
  });
  if (!rows.some(Boolean)) return null;
  return (
    <section className="po-card" aria-label="Balanced accuracy">
      <h3>Balanced accuracy of each dimension</h3>
      <div>{rows}</div>
    </section>
  );
}

function Confusion({ diagnosis: { confusion, dimension } }: { diagnosis: Diagnosis }) {
  const grid = useContext(GridControl);
  if (!confusion) return <Sentences of={["This needs labels for this dimension."]} />;
  return (
    <Heatmap
      rows={{ name: "labelled", values: confusion.labels }}
      columns={{ name: "tagged", values: confusion.tags }}
      cell={(row, column) => {
        const counts = confusion.counts[row] ?? [];
        const crops = counts[column];
        if (!crops) return null;
        const name = `${dimension} ${row} ${column}`;
        return {
          text: count(crops),
          heat: crops / counts.reduce((sum, own) => sum + own),
          tone: row === column ? "good" : undefined,
          isPressed: grid.shown === name,
          onClick: () => grid.show(name, "show_confused", { dimension, row, column }),
        };
      }}
    />
  );
}

function Curves({ diagnosis: { curves, recalls } }: { diagnosis: Diagnosis }) {
  if (!curves.length) return <Sentences of={["This needs more labels for this dimension."]} />;
  return (
    <>
      <Legend
        entries={curves.map(([value, curve], position) => [
          `${value} (${curve.zero_shot_ap.toFixed(2)}, ${curve.probe_ap.toFixed(2)})`,
          colorOf(position),
        ])}
      />
      <Plot x={{ title: "recall", range: [0, 1] }} y={{ title: "precision", range: [0, 1] }} height={320}>
        {(place) =>
          curves.map(([value, curve], position) => {
            const through = (precisions: number[]) => precisions.map((own, index) => place(recalls[index] ?? 1, own));
            return (
              <g key={value}>
                <Line through={through(curve.zero_shot)} color={colorOf(position)} />
                <Line through={through(curve.probe)} color={colorOf(position)} isDotted />
              </g>
            );
          })
        }
      </Plot>
      <Sentences
        of={["Solid: by the prompts. Dotted: what training could reach. In brackets, the average precision of each."]}
      />
    </>
  );
}

function Correlation({ names, correlations }: { names: string[]; correlations: (number | null)[][] }) {
  const axis = { name: "", values: names };
  return (
    <>
      <Heatmap
        rows={axis}
        columns={axis}
        cell={(row, column) => {
          const strength = correlations[row]?.[column] ?? null;
          return row === column || strength === null ? null : { text: strength.toFixed(2), heat: strength };
        }}
      />
      <Sentences
        of={["How much two tags move together (Cramér's V). A high value can mean that the model mixes them up."]}
      />
    </>
  );
}
