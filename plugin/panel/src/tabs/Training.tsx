import { useNotification } from "@fiftyone/state";
import { Button } from "@mui/material";
import { useContext } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { DatasetName } from "../app/context";
import { count } from "../app/format";
import { useTicks } from "../app/pulse";
import { ask, messageOf } from "../app/server";
import { BarRow } from "../charts/bars";
import { colorOf, Line, Plot, rangeOf } from "../charts/Plot";
import { named, Run, Select } from "../ui/controls";
import { Empty, OnDemand, Replaced, State } from "../ui/notices";

const REFRESH_MS = 3000;

interface Epoch {
  epoch: number;
  loss: number | null;
  balanced_accuracy: number | null;
}

interface Judged {
  dimension: string;
  zero_shot: number | null;
  trained: number | null;
}

interface Result {
  headline: string;
  tag: object;
  dimensions: (Judged & { kept: string })[];
  classes: (Judged & { value: string; count: number })[];
}

interface TrainingRun {
  folders: string[];
  folder: string;
  status: string;
  text: string;
  history: Epoch[];
  result: Result | null;
}

const TRAIN = { operator: "train", label: "Train a tagger" };

export function Training() {
  const [folder, choose] = useChoice<string | null>("training run", null);
  const training = useAnswer<TrainingRun | null>("training", { folder }, useTicks(REFRESH_MS));
  return (
    <Replaced from={training}>
      {(run) =>
        run ? (
          <>
            <div className="po-row">
              <Select label="Run" value={run.folder} options={named(run.folders)} onChange={choose} />
              <Run {...TRAIN} label="New" color="secondary" />
            </div>
            <Progress run={run} />
            {run.result && <Figures result={run.result} />}
          </>
        ) : (
          <Empty title="Teach the tagger your own labels" actions={[TRAIN]}>
            <p>
              No training yet. A few hundred labelled or reviewed people are enough, and take seconds once they are
              tagged.
            </p>
          </Empty>
        )
      }
    </Replaced>
  );
}

function Progress({ run }: { run: TrainingRun }) {
  const dataset = useContext(DatasetName);
  const notify = useNotification();
  function cancel() {
    ask(dataset, "cancel_training", { folder: run.folder }).catch((error) =>
      notify({ msg: messageOf(error), variant: "error" }),
    );
  }
  return (
    <section className="po-card" aria-label="Status">
      <div className="po-row">
        <p className="po-grow">
          {run.result?.headline} {run.text}
        </p>
        <State is={run.status} />
      </div>
      {run.history.length > 0 && (
        <div className="po-columns">
          <Curve history={run.history} of="loss" title="loss" color={colorOf(0)} />
          <Curve history={run.history} of="balanced_accuracy" title="held-out accuracy" color={colorOf(1)} />
        </div>
      )}
      <div className="po-row">
        {run.result && <Run operator="tag" label="Tag with this model" params={run.result.tag} variant="contained" />}
        {run.status === "running" && (
          <Button size="small" variant="outlined" color="secondary" onClick={cancel}>
            Stop after this batch
          </Button>
        )}
      </div>
    </section>
  );
}

function Curve({ history, of, title, color }: { history: Epoch[]; of: keyof Epoch; title: string; color: string }) {
  const known = history.flatMap((epoch) => (epoch[of] === null ? [] : [[epoch.epoch, epoch[of]] as const]));
  if (!known.length) return null;
  const x = { title: "epoch", range: rangeOf(known.map(([epoch]) => epoch)), isWhole: true };
  return (
    <Plot x={x} y={{ title, range: rangeOf(known.map(([, value]) => value)) }} height={190}>
      {(place) => {
        const through = known.map(([epoch, value]) => place(epoch, value));
        return (
          <>
            <Line through={through} color={color} />
            {through.map(([cx, cy]) => (
              <circle key={cx} cx={cx} cy={cy} r={3} fill={color} />
            ))}
          </>
        );
      }}
    </Plot>
  );
}

function Figures({ result }: { result: Result }) {
  const figure = (share: number | null) => share?.toFixed(2) ?? "–";
  const row = (label: string, { zero_shot, trained }: Judged) => (
    <BarRow
      key={label}
      label={label}
      share={trained ?? 0}
      mark={zero_shot}
      tone="plain"
      figure={trained === null ? "too few" : `${figure(zero_shot)} → ${figure(trained)}`}
    />
  );
  return (
    <>
      <section className="po-card" aria-label="Result">
        <div className="po-row po-wrap">
          <h3 className="po-grow">Balanced accuracy on held-out people</h3>
          <span className="po-key po-key-mark">before training</span>
        </div>
        <div>
          {result.dimensions.map((own) =>
            row(own.kept === "trained" ? own.dimension : `${own.dimension} (stays zero-shot)`, own),
          )}
        </div>
      </section>
      <OnDemand title="Each value's labels, and its recall">
        <div>{result.classes.map((own) => row(`${own.dimension}: ${own.value} (${count(own.count)})`, own))}</div>
      </OnDemand>
    </>
  );
}
