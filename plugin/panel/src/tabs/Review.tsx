import { Alert } from "@mui/material";
import { useContext, useEffect, useState } from "react";
import type { Answered } from "../app/answers";
import { useChoice } from "../app/choices";
import { DatasetName } from "../app/context";
import { capitalized } from "../app/format";
import type { Report } from "../app/report";
import { ask, messageOf } from "../app/server";
import { DeckView } from "../deck/DeckView";
import { Select } from "../ui/controls";
import { Empty, Loaded } from "../ui/notices";

export function Review({ report }: { report: Report }) {
  const [rank, setRank] = useChoice(`review of ${report.key}`, 0);
  const slices = report.slices.filter((slice) => slice.is_reviewable);
  const slice = slices.find((own) => own.rank === rank) ?? slices[0];
  if (!slice) {
    return (
      <Empty title="Nothing to review" actions={[{ operator: "audit", label: "Tag and search again" }]}>
        <p>A review corrects a weak slice's rate for the errors of its tags. No slice of this report rests on a tag.</p>
      </Empty>
    );
  }
  const options = slices.map((own) => [own.rank, capitalized(own.description)] as const);
  return (
    <>
      <div className="po-row">
        <Select label="Slice" value={slice.rank} options={options} onChange={setRank} />
      </div>
      <SliceReview key={slice.rank} reportKey={report.key} rank={slice.rank} />
    </>
  );
}

/** It is opened once. Its own answers change the dataset, which is no reason to open it again. */
function SliceReview({ reportKey, rank }: { reportKey: string; rank: number }) {
  const dataset = useContext(DatasetName);
  const [opened, setOpened] = useState<Answered<string>>({});
  useEffect(() => {
    ask<string>(dataset, "open_review", { key: reportKey, rank }).then(
      (answer) => setOpened({ answer }),
      (error) => setOpened({ problem: messageOf(error) }),
    );
  }, [dataset, reportKey, rank]);

  if (opened.problem) return <Alert severity="info">The review cannot start. {opened.problem}</Alert>;
  return (
    <Loaded from={opened}>
      {(review) => <DeckView dealer={{ event: "review_cards", args: { key: reportKey, review } }} />}
    </Loaded>
  );
}
