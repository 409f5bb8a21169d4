{
 "version": 1,
 "name": "shirts",
 "subject": "person",
 "dimensions": {
  "shirt": {
   "values": {
    "red": {
     "phrases": [
      "a red shirt",
      "red clothes"
     ],
     "requires": {}
    },
    "blue": {
     "phrases": [
      "a blue shirt",
      "blue clothes"
     ],
     "requires": {}
    }
   },
   "absent": [],
   "requires": {},
   "region": "upper",
   "multi_label": false,
   "min_height": 0.0,
   "min_brightness": 0.0,
   "min_visibility": 0.0
  }
 }
}