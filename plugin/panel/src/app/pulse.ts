import { refresher } from "@fiftyone/state";
import { useEffect, useState } from "react";
import { useRecoilValue } from "recoil";
import { useAnswer } from "./answers";

const IDLE_MS = 3000;
const BUSY_MS = 1000;

export interface Job {
  id: string;
  title: string;
  status: "queued" | "running" | "finished" | "failed" | "interrupted";
  share: number | null;
  text: string;
}

/** A number that goes up at this interval, while the page is in sight. */
export function useTicks(milliseconds: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  return ticks;
}

/** The dataset's stamp and its jobs, asked for every few seconds and whenever the App reloads the dataset. */
export function usePulse(): { stamp?: string; jobs: Job[]; isBusy: boolean } {
  const [interval, setIntervalMs] = useState(IDLE_MS);
  const round = useTicks(interval) + useRecoilValue(refresher);
  const { answer } = useAnswer<{ stamp: string; jobs: Job[] }>("pulse", {}, round);
  const jobs = answer?.jobs ?? [];
  const isBusy = jobs.some((job) => job.status === "running");
  useEffect(() => setIntervalMs(isBusy ? BUSY_MS : IDLE_MS), [isBusy]);
  return { stamp: answer?.stamp, jobs, isBusy };
}
