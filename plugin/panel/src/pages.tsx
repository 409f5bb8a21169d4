// The tabs, in the order of the user's path, and the pages in each. An operator's `page` is one of these names.

import type { ReactNode } from "react";
import type { Home, Report } from "./app/report";
import { Compare } from "./tabs/Compare";
import { Coverage } from "./tabs/Coverage";
import { Explore } from "./tabs/Explore";
import { Findings } from "./tabs/Findings";
import { Fix } from "./tabs/Fix";
import { Labels } from "./tabs/Labels";
import { Quality } from "./tabs/Quality";
import { ReportHeader } from "./tabs/ReportHeader";
import { Review } from "./tabs/Review";
import { Start } from "./tabs/Start";
import { Suspects } from "./tabs/Suspects";
import { Teach } from "./tabs/Teach";
import { Training } from "./tabs/Training";

export const TABS = [
  { name: "Findings", pages: [["findings", "Findings"]] },
  {
    name: "Explore",
    pages: [
      ["explore", "Rates"],
      ["coverage", "Coverage"],
    ],
  },
  { name: "Review", pages: [["review", "Review"]] },
  { name: "Compare", pages: [["compare", "Compare"]] },
  {
    name: "Fix",
    pages: [
      ["suspects", "Check labels"],
      ["fix", "Mine and verify"],
    ],
  },
  {
    name: "Tags",
    pages: [
      ["labels", "Labels"],
      ["teach", "Your own"],
      ["quality", "Quality"],
      ["training", "Training"],
    ],
  },
] as const;

export type PageName = (typeof TABS)[number]["pages"][number][0];

export function tabOf(page: PageName): { name: string; pages: readonly (readonly [PageName, string])[] } {
  return TABS.find((tab) => tab.pages.some(([name]) => name === page)) ?? TABS[0];
}

export function Page({ name, home }: { name: PageName; home: Home }): ReactNode {
  function onReport(Content: (props: { report: Report }) => ReactNode, purpose: string) {
    if (!home.report) return home.start && <Start start={home.start} purpose={purpose} />;
    // A report can be made again under its key.
    const identity = JSON.stringify(home.reports.find(({ key }) => key === home.report?.key));
    return (
      <>
        <ReportHeader reports={home.reports} report={home.report} />
        <Content key={identity} report={home.report} />
      </>
    );
  }

  switch (name) {
    case "explore":
      return onReport(Explore, "Explore the miss rate along any attribute");
    case "coverage":
      return <Coverage />;
    case "review":
      return onReport(Review, "Confirm a finding by looking at its people");
    case "compare":
      return <Compare />;
    case "suspects":
      return <Suspects />;
    case "fix":
      return onReport(Fix, "Find training examples, and verify the fix");
    case "labels":
      return <Labels />;
    case "teach":
      return <Teach />;
    case "quality":
      return <Quality />;
    case "training":
      return <Training />;
    default:
      return onReport(Findings, "Which people does your detector miss?");
  }
}
