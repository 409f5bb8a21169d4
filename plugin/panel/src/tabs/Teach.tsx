import { Alert, Button } from "@mui/material";
import { useContext, useState } from "react";
import { type Answered, useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { DatasetName } from "../app/context";
import { count } from "../app/format";
import { ask, messageOf } from "../app/server";
import { DeckView } from "../deck/DeckView";
import { Strip } from "../ui/Crops";
import { named, Run, Select, Text } from "../ui/controls";
import { Loaded, OnDemand, Sentences } from "../ui/notices";
import type { Crop } from "../ui/tiles";

interface Tried {
  headline: string;
  warnings: string[];
  values: { value: string; count: number; crops: Crop[]; prompts: string[] }[];
  /** For the form that tags everyone. */
  params: object;
}

/** Both halves load the model, so each waits for a click. */
export function Teach() {
  const dimensions = useAnswer<string[]>("teachable").answer ?? [];
  return (
    <>
      <Preview />
      {dimensions.length > 0 && <Labelling dimensions={dimensions} />}
    </>
  );
}

function Preview() {
  const dataset = useContext(DatasetName);
  const [name, setName] = useChoice("own name", "");
  const [values, setValues] = useChoice("own values", "");
  const [tried, setTried] = useState<Answered<Tried> | null>(null);

  function preview() {
    setTried({});
    ask<Tried>(dataset, "preview", { name, values }).then(
      (answer) => setTried({ answer }),
      (error) => setTried({ problem: messageOf(error) }),
    );
  }

  const isLoading = tried !== null && !tried.answer && !tried.problem;
  return (
    <section className="po-card" aria-label="Preview">
      <h3>Try a dimension of your own</h3>
      <Sentences of={["Name it, and see whom the model picks. Nothing is stored."]} />
      <div className="po-row po-wrap">
        <Text label="Name" placeholder="pushing a bicycle" value={name} onChange={setName} />
        <Text label="Values" placeholder="yes, no" value={values} onChange={setValues} />
        <Button size="small" variant="contained" disabled={isLoading} onClick={preview}>
          Preview
        </Button>
      </div>
      {tried && <Loaded from={tried}>{(answer) => <Likeliest tried={answer} />}</Loaded>}
    </section>
  );
}

function Likeliest({ tried }: { tried: Tried }) {
  return (
    <>
      {tried.values.map(({ value, count: tagged, crops }) => (
        <div key={value} className="po-stack">
          <h4>
            {value} <span className="po-quiet">· {count(tagged)} tagged so. The likeliest:</span>
          </h4>
          <Strip crops={crops} />
        </div>
      ))}
      {tried.warnings.map((warning) => (
        <Alert key={warning} severity="warning">
          {warning}
        </Alert>
      ))}
      <OnDemand title="Prompts">
        <Sentences
          of={[tried.headline, ...tried.values.map(({ value, prompts }) => `${value}: ${prompts.join("; ")}`)]}
        />
      </OnDemand>
      <div className="po-row">
        <Run operator="add_dimension" label="Tag everyone" params={tried.params} />
      </div>
    </>
  );
}

function Labelling({ dimensions }: { dimensions: string[] }) {
  const [chosen, choose] = useChoice("dimension to label", "");
  const dimension = dimensions.includes(chosen) ? chosen : (dimensions[0] ?? "");
  const [begun, begin] = useState<string | null>(null);
  return (
    <>
      <section className="po-card" aria-label="Labelling">
        <h3>Label a few, then train</h3>
        <Sentences of={["Where the tags are often wrong, label the crops that would teach the tagger most."]} />
        <div className="po-row po-wrap">
          <Select label="Dimension" value={dimension} options={named(dimensions)} onChange={choose} />
          {begun !== dimension && (
            <Button size="small" variant="outlined" onClick={() => begin(dimension)}>
              Start labelling
            </Button>
          )}
          <Run operator="train" label="Train a tagger" color="secondary" />
        </div>
      </section>
      {begun === dimension && <DeckView dealer={{ event: "label_cards", args: { dimension } }} />}
    </>
  );
}
