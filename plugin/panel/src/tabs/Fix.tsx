import { Button } from "@mui/material";
import { useContext, useState } from "react";
import { type Answered, useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { DatasetName } from "../app/context";
import { capitalized, count, percent } from "../app/format";
import type { Report } from "../app/report";
import { ask, messageOf } from "../app/server";
import { Strip } from "../ui/Crops";
import { named, Run, Select } from "../ui/controls";
import { Empty, Loaded, OnDemand, Sentences, State } from "../ui/notices";
import { BeforeAndAfter, type Change } from "./Compare";
import { MineButton } from "./SliceCard";

interface Verification {
  pred_field: string;
  headline: string;
  slices: (Change & { terms: unknown })[];
  elsewhere: Change[];
  notes: string[];
}

export function Fix({ report }: { report: Report }) {
  const [verified, setVerified] = useState<Answered<Verification> | null>(null);
  if (!report.slices.length) {
    return (
      <Empty
        title="Nothing to fix"
        actions={[{ operator: "mine", label: "Mine by a phrase", params: { key: report.key } }]}
      >
        <p>This report has no weak slice. You can still pick training images for a phrase or a slice that you type.</p>
      </Empty>
    );
  }
  const verification = verified?.answer;
  const names: [string, string] = ["before", verification?.pred_field ?? "after"];
  return (
    <>
      {report.is_of_misses && <Verify report={report} verified={verified} onVerified={setVerified} />}
      {report.slices.map((slice) => {
        const change = verification?.slices.find(({ terms }) => JSON.stringify(terms) === JSON.stringify(slice.terms));
        return (
          <article key={slice.rank} className="po-card" aria-label={slice.description}>
            <div className="po-row">
              <span className="po-title po-grow">{capitalized(slice.description)}</span>
              <State is={change?.state ?? (slice.verified || slice.state)} />
            </div>
            <div className="po-row">
              <div className="po-grow">
                <Strip crops={slice.crops} isLow />
              </div>
              <MineButton report={report} slice={slice} />
            </div>
            {change ? (
              <BeforeAndAfter change={change} names={names} />
            ) : (
              <Sentences of={[`${percent(slice.misses / slice.size)} of ${count(slice.size)} ${report.words.bad}.`]} />
            )}
          </article>
        );
      })}
      {verification && <h3>{verification.elsewhere.length ? "Elsewhere" : "No other slice was found to be worse."}</h3>}
      {verification?.elsewhere.map((change) => (
        <article key={change.description} className="po-card" aria-label={change.description}>
          <div className="po-row">
            <span className="po-title po-grow">{capitalized(change.description)}</span>
            <State is={change.state} />
          </div>
          <BeforeAndAfter change={change} names={names} />
        </article>
      ))}
    </>
  );
}

interface Verifying {
  report: Report;
  verified: Answered<Verification> | null;
  onVerified(verified: Answered<Verification>): void;
}

function Verify({ report, verified, onVerified }: Verifying) {
  const dataset = useContext(DatasetName);
  const fields = useAnswer<string[]>("fields_to_verify", { key: report.key }).answer ?? [];
  const [chosen, choose] = useChoice("retrained field", "");
  const field = fields.includes(chosen) ? chosen : fields[0];

  function verify() {
    onVerified({});
    ask<Verification>(dataset, "verify", { key: report.key, pred_field: field }).then(
      (answer) => onVerified({ answer }),
      (error) => onVerified({ problem: messageOf(error) }),
    );
  }

  const isLoading = verified !== null && !verified.answer && !verified.problem;
  return (
    <section className="po-card" aria-label="Verify">
      <Sentences
        of={["Mine training images for a slice, retrain your detector, and import its predictions. Then verify."]}
      />
      <div className="po-row po-wrap">
        <Select label="New predictions" value={field ?? ""} options={named(fields)} onChange={choose} />
        <Button size="small" variant="contained" disabled={!field || isLoading} onClick={verify}>
          Verify
        </Button>
        <Run operator="import_predictions" label="Import" params={{ field: "retrained" }} color="secondary" />
      </div>
      {verified && (
        <Loaded from={verified}>
          {({ headline, notes }) => (
            <>
              <p>{headline}</p>
              <OnDemand title="Thresholds and caveats">
                <Sentences of={notes} />
              </OnDemand>
            </>
          )}
        </Loaded>
      )}
    </section>
  );
}
