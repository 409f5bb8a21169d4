import { useContext } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { GridControl } from "../app/context";
import { capitalized, count, type Interval, percent } from "../app/format";
import type { Report } from "../app/report";
import { BarRow } from "../charts/bars";
import { Heatmap } from "../charts/Heatmap";
import { Strip } from "../ui/Crops";
import { named, Run, Select, Text } from "../ui/controls";
import { Loaded, Sentences } from "../ui/notices";
import type { Crop } from "../ui/tiles";

const NOTHING = "(nothing)";

interface Cell {
  labels: string[];
  size: number;
  misses: number;
  interval: Interval;
  crops: Crop[];
}

interface Rates {
  by: string[];
  headline: string;
  overall: Cell;
  cells: Cell[];
  caveat: string;
}

export function Explore({ report }: { report: Report }) {
  const usual = {
    first: report.columns[0] ?? NOTHING,
    second: NOTHING,
    where: "",
    phrase: "",
    iou: "",
    confidence: "",
  };
  const [chosen, setChosen] = useChoice(`exploring ${report.key}`, usual);
  const field = (name: keyof typeof usual) => ({
    value: chosen[name],
    onChange: (value: string) => setChosen({ ...chosen, [name]: value }),
  });
  const axis = (name: "first" | "second") => ({
    ...field(name),
    value: report.columns.includes(chosen[name]) ? chosen[name] : NOTHING,
    options: named([...report.columns, NOTHING]),
  });

  const by = [chosen.first, chosen.second].filter((name) => report.columns.includes(name));
  const asked = {
    key: report.key,
    where: chosen.where,
    iou: chosen.iou ? Number(chosen.iou) : null,
    confidence: chosen.confidence ? Number(chosen.confidence) : null,
    ...(chosen.phrase ? { phrase: chosen.phrase } : { by }),
  };
  const rates = useAnswer<Rates>("rates", asked);
  return (
    <>
      <div className="po-row po-wrap po-form">
        {!chosen.phrase && <Select label="Along" {...axis("first")} />}
        {!chosen.phrase && <Select label="And along" {...axis("second")} />}
        <Text label="Or by a phrase" placeholder="pushing a bicycle" {...field("phrase")} />
      </div>
      <div className="po-row po-wrap po-form">
        <Text label="Only where" placeholder="age = child and height < 50" {...field("where")} />
        {report.is_of_misses && (
          <Text label="Threshold" placeholder={String(report.confidence)} isNumber {...field("confidence")} />
        )}
        {report.is_of_misses && <Text label="IoU" placeholder={String(report.iou)} isNumber {...field("iou")} />}
      </div>
      {chosen.phrase && !rates.answer && !rates.problem && (
        <p className="po-quiet">Scoring each crop against the phrase…</p>
      )}
      <Loaded from={rates}>
        {(answer) => (
          <>
            <Chart rates={answer} asked={asked} />
            {chosen.phrase && (
              <div className="po-row">
                <Run
                  operator="make_dimension"
                  label="Make it a dimension"
                  params={{ ...report.who, phrase: chosen.phrase }}
                />
              </div>
            )}
            <Sentences of={[answer.caveat]} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Chart({ rates, asked }: { rates: Rates; asked: object }) {
  const grid = useContext(GridControl);
  function pressing({ labels, size }: Cell) {
    const name = JSON.stringify([asked, labels]);
    const onClick = () => grid.show(name, "show_rate", { ...asked, labels });
    return size ? { isPressed: grid.shown === name, onClick } : {};
  }

  const { overall, cells, by } = rates;
  const { isPressed, onClick } = pressing(overall);
  const [rows, columns] = [0, 1].map((side) => ({
    name: by[side] ?? "",
    values: [...new Set(cells.map((cell) => cell.labels[side] ?? ""))],
  }));
  return (
    <section className="po-card" aria-label="Rates">
      <button
        type="button"
        className="po-press po-title"
        disabled={!onClick}
        aria-pressed={isPressed}
        onClick={onClick}
      >
        {capitalized(rates.headline)}
      </button>
      {by.length === 1 && (
        <div className="po-with-crops">
          {cells.map((cell) => (
            <BarRow
              key={cell.labels[0]}
              label={cell.labels[0] ?? ""}
              share={cell.size ? cell.misses / cell.size : 0}
              interval={cell.size ? cell.interval : null}
              mark={overall.size ? overall.misses / overall.size : null}
              figure={cell.size ? `${percent(cell.misses / cell.size)} of ${count(cell.size)}` : "nobody"}
              {...pressing(cell)}
            >
              <Strip crops={cell.crops.slice(0, 4)} isLow />
            </BarRow>
          ))}
          <span className="po-legend">
            <span className="po-key po-key-interval">95% interval</span>
            <span className="po-key po-key-mark">all of them together</span>
          </span>
        </div>
      )}
      {by.length === 2 && rows && columns && (
        <Heatmap
          rows={rows}
          columns={columns}
          cell={(row, column) => {
            const cell = cells[row * columns.values.length + column];
            if (!cell?.size) return null;
            const rate = cell.misses / cell.size;
            return { text: percent(rate), note: `of ${count(cell.size)}`, heat: rate, ...pressing(cell) };
          }}
        />
      )}
    </section>
  );
}
