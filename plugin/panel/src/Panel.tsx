import { executeOperator } from "@fiftyone/operators";
import { datasetName, useNotification } from "@fiftyone/state";
import { Button, LinearProgress, Tab, Tabs } from "@mui/material";
import { useEffect, useRef, useState } from "react";
import { useRecoilValue } from "recoil";
import { presume, useAnswer } from "./app/answers";
import { useChoice } from "./app/choices";
import { DatasetName, GridControl, Stamp } from "./app/context";
import { usePulse } from "./app/pulse";
import type { Home } from "./app/report";
import { act, messageOf } from "./app/server";
import { sendUnsent } from "./deck/deck";
import { Jobs } from "./Jobs";
import { Page, type PageName, TABS, tabOf } from "./pages";
import { Switch } from "./ui/controls";
import { Replaced } from "./ui/notices";

/** A step that writes as it goes changes the dataset all the time. */
const REFRESH_WHILE_BUSY_MS = 20_000;

interface PanelProps {
  /** What Python rendered, with the newest report of the dataset that was open then. */
  schema: { view: { opening: { dataset: string; answer?: Home } } };
}

export function Panel({ schema }: PanelProps) {
  const dataset = useRecoilValue(datasetName);
  if (!dataset) return null;
  const { opening } = schema.view;
  presume(opening.dataset, "home", { key: null }, opening.answer);
  return (
    <DatasetName.Provider value={dataset}>
      <DatasetPanel key={dataset} dataset={dataset} />
    </DatasetName.Provider>
  );
}

function DatasetPanel({ dataset }: { dataset: string }) {
  const [page, setPage] = useChoice<PageName>("page", "findings");
  const [lastPages, setLastPages] = useChoice<Record<string, PageName>>("last pages", {});
  const { home, jobs } = useHome();
  const { grid, isChanging, clear } = useGrid();
  useEffect(() => sendUnsent(dataset), [dataset]);

  const tab = tabOf(page);
  function turnTo(next: PageName) {
    setLastPages({ ...lastPages, [tab.name]: page });
    setPage(next);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps its controls' keys from the App
    <div className="po-panel" data-cy="pearl-ops" onKeyDown={keepFromApp}>
      <header className="po-header">
        <Tabs value={tab.name} variant="scrollable" scrollButtons={false} aria-label="pearl-ops">
          {TABS.map(({ name, pages }) => (
            <Tab
              key={name}
              value={name}
              label={name}
              onClick={() => name === tab.name || turnTo(lastPages[name] ?? pages[0][0])}
            />
          ))}
        </Tabs>
        {grid.shown && (
          <Button size="small" color="secondary" onClick={clear}>
            Show all
          </Button>
        )}
        {isChanging && <LinearProgress className="po-changing" aria-label="Filtering the grid" />}
      </header>
      <div className="po-body" role="tabpanel" aria-label={tab.name}>
        <Jobs jobs={jobs} />
        {tab.pages.length > 1 && (
          <Switch label={`Pages of ${tab.name}`} value={page} options={tab.pages} onChange={turnTo} />
        )}
        <GridControl.Provider value={grid}>
          <Replaced from={home}>
            {(answer) => (
              <Stamp.Provider value={answer.stamp}>
                <Page name={page} home={answer} />
              </Stamp.Provider>
            )}
          </Replaced>
        </GridControl.Provider>
      </div>
    </div>
  );
}

/** The App's operator browser cancels these keys all over the page, so no button could be pressed with them. */
function keepFromApp(event: React.KeyboardEvent) {
  if (["Enter", "ArrowUp", "ArrowDown"].includes(event.key)) event.stopPropagation();
}

/** The chosen report, asked for again whenever the pulse says that the dataset has changed. */
function useHome() {
  const [key] = useChoice<string | null>("report", null);
  const [round, setRound] = useState(0);
  const home = useAnswer<Home>("home", { key }, round);
  const { stamp, jobs, isBusy } = usePulse();

  const shownStamp = home.problem ? "" : home.answer?.stamp;
  const askedAt = useRef(0);
  useEffect(() => {
    if (stamp === undefined || shownStamp === undefined || stamp === shownStamp) return;
    const wait = isBusy ? askedAt.current + REFRESH_WHILE_BUSY_MS - Date.now() : 0;
    const timer = setTimeout(() => {
      askedAt.current = Date.now();
      setRound((count) => count + 1);
    }, wait);
    return () => clearTimeout(timer);
  }, [stamp, shownStamp, isBusy]);
  return { home, jobs };
}

function useGrid() {
  const notify = useNotification();
  const [shown, setShown] = useState<string | null>(null);
  const [underWay, setUnderWay] = useState(0);
  // One at a time, or a slow click's view would replace that of a later, quick one.
  const last = useRef<Promise<unknown>>(Promise.resolve());

  function change(name: string | null, send: () => Promise<unknown>) {
    setShown(name);
    setUnderWay((count) => count + 1);
    last.current = last.current
      .then(send)
      .catch((error) => notify({ msg: messageOf(error), variant: "error" }))
      .finally(() => setUnderWay((count) => count - 1));
  }

  return {
    grid: { shown, show: (name: string, event: string, args: object) => change(name, () => act(event, args)) },
    isChanging: underWay > 0,
    clear: () => change(null, () => executeOperator("@voxel51/operators/clear_view")),
  };
}
