"""The classes that public datasets and detectors number."""

# COCO's category ids count from 1, and have gaps.
_COCO = """
person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, , stop sign,
parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, , backpack, umbrella, , ,
handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard,
surfboard, tennis racket, bottle, , wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange,
broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, , dining table, , , toilet, , tv,
laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, , book, clock, vase,
scissors, teddy bear, hair drier, toothbrush
"""
COCO = {class_id: name.strip() for class_id, name in enumerate(_COCO.split(","), 1) if name.strip()}
MOT = {
    **{1: "pedestrian", 2: "person on vehicle", 3: "car", 4: "bicycle", 5: "motorbike", 6: "non-motorized vehicle"},
    **{7: "static person", 8: "distractor", 9: "occluder", 10: "occluder", 11: "occluder", 12: "reflection"},
    13: "crowd",
}
CITYSCAPES = {
    **{19: "traffic light", 20: "traffic sign", 24: "person", 25: "rider", 26: "car", 27: "truck", 28: "bus"},
    **{29: "caravan", 30: "trailer", 31: "train", 32: "motorcycle", 33: "bicycle"},
}
CITYSCAPES_TRAIN_IDS = {
    **{6: "traffic light", 7: "traffic sign", 11: "person", 12: "rider", 13: "car", 14: "truck", 15: "bus"},
    **{16: "train", 17: "motorcycle", 18: "bicycle"},
}
CARLA = {class_id + 1: name for class_id, name in CITYSCAPES_TRAIN_IDS.items()}
OLDER_CARLA = {4: "person", 10: "vehicle", 18: "traffic light"}
RAILSEM = {6: "traffic light", 7: "traffic sign", 11: "person", 13: "car", 14: "truck", 16: "on rails"}
# Open Images writes a class as its id in Google's knowledge graph.
OPEN_IMAGES = {
    **{"/m/01g317": "person", "/m/04yx4": "man", "/m/03bt1vf": "woman", "/m/01bl7v": "boy", "/m/05r655": "girl"},
    **{"/m/0k4j": "car", "/m/07r04": "truck", "/m/01bjv": "bus", "/m/0h2r6": "van", "/m/07jdr": "train"},
    **{"/m/0199g": "bicycle", "/m/04_sv": "motorcycle", "/m/015qff": "traffic light", "/m/01mqdt": "traffic sign"},
}
STREET_OBJECTS = frozenset(
    {
        *("car", "truck", "bus", "van", "vehicle", "bicycle", "motorcycle", "cyclist", "rider"),
        *("traffic_light", "traffic_sign"),
    }
)
"""Words that can only be a class, unlike ``train``."""
BACKGROUND = frozenset(
    {
        *("background", "void", "unlabeled", "unlabelled", "other", "static", "dynamic", "ego_vehicle", "out_of_roi"),
        *("rectification_border", "road", "roads", "road_line", "sidewalk", "parking", "ground", "terrain", "water"),
        *("vegetation", "sky", "building", "construction", "wall", "fence", "guard_rail", "bridge", "tunnel"),
        *("bg", "none", "rail_track", "tram_track", "trackbed", "rail_raised", "rail_embedded"),
    }
)
"""Classes of masks whose areas are not objects."""
