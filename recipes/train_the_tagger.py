"""Train the tagger, and score it on people it never saw.  python train_the_tagger.py FOLDER OUT_DIR [MODEL]

FOLDER is a set with attribute labels and the splits "train" and "test", such as PA-100K or your own CSV.
"""

import sys

import pearl_ops as po

crops = po.import_dataset(sys.argv[1])
model = sys.argv[3] if len(sys.argv) > 3 else None  # such as ViT-B-32:openai
run = po.train(crops.match_tags("train"), out_dir=sys.argv[2], model=model)
print(run)

test = crops.match_tags("test")
po.tag(test, model=run.checkpoint)
print(po.evaluate_tags(test))
