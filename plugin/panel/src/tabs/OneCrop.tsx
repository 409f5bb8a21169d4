import { Button } from "@mui/material";
import { useState } from "react";
import type { Answered } from "../app/answers";
import { useChoice } from "../app/choices";
import { percent } from "../app/format";
import { act, messageOf } from "../app/server";
import { BarRow } from "../charts/bars";
import { Text } from "../ui/controls";
import { Loaded, Sentences } from "../ui/notices";

type Scores = { model: string; scores: [string, number][] }[];

/** Why one crop got its tag, and what other models and captions make of it. */
export function OneCrop({ crop, dimension }: { crop: string | null; dimension: string }) {
  const [models, setModels] = useChoice("other models", "");
  const [captions, setCaptions] = useChoice("captions", "");
  const [scored, setScored] = useState<Answered<Scores> | null>(null);

  function score() {
    setScored({});
    act<Scores>("score_crop", { crop, dimension, models, captions }).then(
      (answer) => setScored({ answer }),
      (error) => setScored({ problem: messageOf(error) }),
    );
  }

  return (
    <>
      <Sentences of={["Select one crop in the grid, or choose a point under Cosines."]} />
      <div className="po-row po-wrap po-form">
        <Text label="Other models" placeholder="with commas between" value={models} onChange={setModels} />
        <Text label="Captions" placeholder="with semicolons between" value={captions} onChange={setCaptions} />
        <Button size="small" variant="contained" onClick={score}>
          Score the crop
        </Button>
      </div>
      {scored && (
        <Loaded from={scored}>
          {(answer) =>
            answer.map(({ model, scores }) => (
              <div key={model}>
                <h4>{model}</h4>
                {scores.map(([label, share]) => (
                  <BarRow key={label} label={label} share={share} tone="good" figure={percent(share)} />
                ))}
              </div>
            ))
          }
        </Loaded>
      )}
    </>
  );
}
