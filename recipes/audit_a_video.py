"""Who is found late, or lost for long?  python audit_a_video.py FOLDER RESULTS"""

import sys

import pearl_ops as po

dataset = po.import_dataset(sys.argv[1])
report = po.audit(dataset, predictions=sys.argv[2])
print(report)
report.save("report.tracks.csv")

longest = report.tracks.nlargest(5, "longest_gap")
print(longest[["video", "track", "frames", "missed", "first_found_after", "longest_gap"]])

print(po.find_weaknesses(dataset, error="late"))
