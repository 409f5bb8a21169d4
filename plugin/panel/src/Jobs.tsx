import { useNotification } from "@fiftyone/state";
import { Alert, Button, LinearProgress } from "@mui/material";
import { useContext, useState } from "react";
import { DatasetName } from "./app/context";
import { capitalized } from "./app/format";
import type { Job } from "./app/pulse";
import { ask, messageOf } from "./app/server";

/** Work under way, with its progress, and the end of each scheduled job until it is dismissed. */
export function Jobs({ jobs }: { jobs: Job[] }) {
  return jobs.map((job) => <JobRow key={`${job.id} ${job.status}`} job={job} />);
}

function JobRow({ job }: { job: Job }) {
  const dataset = useContext(DatasetName);
  const notify = useNotification();
  const [isEnding, setIsEnding] = useState(false);
  const title = capitalized(job.title);

  function end(event: string) {
    setIsEnding(true);
    ask(dataset, event, { job: job.id }).catch((error) => {
      setIsEnding(false);
      notify({ msg: messageOf(error), variant: "error" });
    });
  }

  if (job.status !== "running" && job.status !== "queued") {
    if (isEnding) return null;
    return (
      <Alert severity={job.status === "finished" ? "success" : "error"} onClose={() => end("dismiss_job")}>
        <b>
          {title}: {job.status}.
        </b>{" "}
        <span className="po-message">{job.text}</span>
      </Alert>
    );
  }
  return (
    <section className="po-card po-job" aria-label={title}>
      <div className="po-row">
        <div className="po-grow">
          <b>{title}</b>
          <p className="po-quiet">{job.text}</p>
        </div>
        <Button size="small" variant="outlined" color="secondary" disabled={isEnding} onClick={() => end("cancel_job")}>
          Cancel
        </Button>
      </div>
      {job.status === "running" && (
        <LinearProgress
          aria-label={title}
          variant={job.share === null ? "indeterminate" : "determinate"}
          value={100 * (job.share ?? 0)}
        />
      )}
    </section>
  );
}
