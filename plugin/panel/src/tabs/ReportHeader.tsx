import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import type { Report, Stored } from "../app/report";
import { dated, Run, Select } from "../ui/controls";
import { OutOfDate } from "../ui/notices";

/** Which report the page is about, and whether it still holds. */
export function ReportHeader({ reports, report }: { reports: Stored[]; report: Report }) {
  const [, choose] = useChoice<string | null>("report", null);
  const staleness = useAnswer<string>("staleness", { key: report.key });
  return (
    <>
      <div className="po-row">
        <Select label="Report" value={report.key} options={dated(reports)} onChange={choose} />
        <Run operator="find_weaknesses" label="New" color="secondary" />
      </div>
      <OutOfDate text={staleness.answer} operator="find_weaknesses" params={report.again} />
    </>
  );
}
