import { Button, Checkbox, FormControlLabel } from "@mui/material";
import { useContext } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { GridControl } from "../app/context";
import { capitalized, count } from "../app/format";
import { DeckView } from "../deck/DeckView";
import { Strip } from "../ui/Crops";
import { Run } from "../ui/controls";
import { Empty, Loaded, OnDemand, OutOfDate, Sentences } from "../ui/notices";
import type { Crop } from "../ui/tiles";

interface Kind {
  kind: string;
  title: string;
  likely: number;
  size: number;
  errors: number;
  answered: number;
  crops: Crop[];
}

interface Listed {
  key: string;
  labels: number;
  kinds: Kind[];
  has_tracks: boolean;
  staleness: string;
  again: object;
  method: string[];
}

export function Suspects() {
  const [reviewed, review] = useChoice<string | null>("suspects in review", null);
  return (
    <Loaded from={useAnswer<Listed | null>("suspects")}>
      {(listed) => {
        if (!listed) {
          return (
            <Empty
              title="Is it the detector, or the labels?"
              actions={[{ operator: "suspect_labels", label: "Find suspect labels" }]}
            >
              <p>Some misses are boxes that are empty, doubled or badly drawn. Find those before you retrain.</p>
            </Empty>
          );
        }
        const kind = listed.kinds.find((own) => own.kind === reviewed);
        return kind ? (
          <KindReview listed={listed} kind={kind} onBack={() => review(null)} />
        ) : (
          <Kinds listed={listed} onReview={review} />
        );
      }}
    </Loaded>
  );
}

function BoxLegend() {
  return (
    <span className="po-legend">
      <span className="po-key">the suspect</span>
      <span className="po-key po-key-false">the detector's box, or a twin label</span>
    </span>
  );
}

function Kinds({ listed, onReview }: { listed: Listed; onReview(kind: string): void }) {
  const grid = useContext(GridControl);
  return (
    <>
      <OutOfDate text={listed.staleness} operator="suspect_labels" params={listed.again} />
      <section className="po-card po-headline" aria-label="Everyone">
        <div className="po-figure">
          <strong>{count(listed.kinds.reduce((sum, kind) => sum + kind.likely, 0))}</strong>
          <span>
            <b>likely label errors</b>
            <span className="po-quiet">among {count(listed.labels)} labels</span>
          </span>
        </div>
        <Run operator="suspect_labels" label="New" color="secondary" />
      </section>
      {listed.kinds.length > 0 && <BoxLegend />}
      {listed.kinds.map(({ kind, title, likely, size, errors, answered, crops }) => {
        const name = `${listed.key} ${kind}`;
        return (
          <article key={kind} className="po-card po-slice" data-open={grid.shown === name} aria-label={title}>
            <button
              type="button"
              className="po-press po-stack"
              aria-pressed={grid.shown === name}
              onClick={() => grid.show(name, "show_suspects", { key: listed.key, kind })}
            >
              <span className="po-title">{capitalized(title)}</span>
              <Strip crops={crops} />
            </button>
            <div className="po-row po-footer">
              <span className="po-quiet po-grow">
                {count(size)} suspected, {count(likely)} of them likely.
                {answered > 0 && ` Errors among the ${count(answered)} reviewed: ${count(errors)}.`}
              </span>
              <Button size="small" variant="outlined" onClick={() => onReview(kind)}>
                Review these
              </Button>
            </div>
          </article>
        );
      })}
      <OnDemand title="Method and caveats">
        <Sentences of={listed.method} />
      </OnDemand>
    </>
  );
}

function KindReview({ listed, kind, onBack }: { listed: Listed; kind: Kind; onBack(): void }) {
  const [isByTrack, setIsByTrack] = useChoice("suspects by track", false);
  const args = { key: listed.key, kind: kind.kind, whole_track: listed.has_tracks && isByTrack };
  return (
    <>
      <div className="po-row">
        <h3 className="po-grow">{capitalized(kind.title)}</h3>
        <Button size="small" variant="outlined" color="secondary" onClick={onBack}>
          All suspects
        </Button>
      </div>
      <BoxLegend />
      {listed.has_tracks && (
        <FormControlLabel
          label="An answer holds for the whole track"
          control={<Checkbox size="small" checked={isByTrack} onChange={(_, isChecked) => setIsByTrack(isChecked)} />}
        />
      )}
      <DeckView dealer={{ event: "suspect_cards", args }} />
    </>
  );
}
