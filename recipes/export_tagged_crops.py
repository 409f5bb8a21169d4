"""Export large, lone pedestrians with a tag of your own.  python export_tagged_crops.py FOLDER OUT_DIR"""

import sys

import pearl_ops as po

dataset = po.import_dataset(sys.argv[1])
patches = po.pedestrians(dataset, "ground_truth", min_area=1000, single_person=True)

posture = {"values": ["standing", "sitting"], "prompts": ["a photo of a person {}."]}
print(po.tag(patches, ontology={"dimensions": {"posture": posture}}))
print(f"Exported {len(po.export_crops(patches, sys.argv[2]))} crops.")
