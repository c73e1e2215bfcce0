//! The fields of a query file, stated once for the reader and the schema.

pub(super) const VERSION: u64 = 1;

/// A kind of generator or of test.
pub(super) struct Part {
    pub name: &'static str,
    pub description: &'static str,
    pub fields: &'static [Field],
}

pub(super) struct Field {
    pub name: &'static str,
    pub description: &'static str,
    pub holds: Holds,
    pub absent: Absent,
}

#[derive(Clone, Copy)]
pub(super) enum Holds {
    Number { min: f64, max: f64, whole: bool },
    Boolean,
    Context,
    Line,
    Attitudes,
    Name,
}

/// What it means if a file leaves a field out.
#[derive(Clone, Copy)]
pub(super) enum Absent {
    Error,
    Nothing,
    /// The default, as JSON.
    Means(&'static str),
}

const fn field(
    name: &'static str,
    holds: Holds,
    absent: Absent,
    description: &'static str,
) -> Field {
    Field { name, description, holds, absent }
}

const fn range(min: f64, max: f64) -> Holds {
    Holds::Number { min, max, whole: false }
}

const ANY: Holds = range(f64::MIN, f64::MAX);
const QUERIER: Absent = Absent::Means(r#""querier""#);

const AROUND: Field =
    field("around", Holds::Context, QUERIER, "The center around which items are generated.");
const RADIUS: Field = field(
    "radius",
    range(0.0, f64::MAX),
    Absent::Error,
    "The maximum distance of the items from the center.",
);
const FROM: Field = field("from", Holds::Context, QUERIER, "The place to measure from.");
const MIN: Field = field("min", ANY, Absent::Nothing, "Drops the items with a lower value.");
const MAX: Field = field("max", ANY, Absent::Nothing, "Drops the items with a higher value.");
const IDEAL: Field =
    field("ideal", ANY, Absent::Nothing, "Scores items by how close their value is to this one.");
const WEIGHT: Field = field(
    "weight",
    range(-1e6, 1e6),
    Absent::Nothing,
    "Its share of the score. A positive weight prefers higher values, and a negative one lower values.",
);
const EXPECT: Field = field(
    "expect",
    Holds::Boolean,
    Absent::Means("true"),
    "The expected result. Without a weight, items with the other result are dropped.",
);

pub(super) const TOP_SHARE: Field = field(
    "topShare",
    range(0.0, 1.0),
    Absent::Means("0"),
    "The fraction of the best items from which one is picked at random. 0 always picks the best.",
);

pub(super) const GENERATORS: &[Part] = &[
    Part {
        name: "Ring",
        description: "Points spread evenly on a circle.",
        fields: &[
            AROUND,
            RADIUS,
            field(
                "count",
                Holds::Number { min: 1.0, max: 1000.0, whole: true },
                Absent::Means("16"),
                "The number of points.",
            ),
        ],
    },
    Part {
        name: "Grid",
        description: "Points that fill a square.",
        fields: &[
            AROUND,
            RADIUS,
            field("spacing", range(0.001, f64::MAX), Absent::Means("1"), "The gap between points."),
        ],
    },
    Part {
        name: "Entities",
        description: "The living entities nearby, without the querier.",
        fields: &[
            AROUND,
            RADIUS,
            field(
                "attitudes",
                Holds::Attitudes,
                Absent::Means(r#"["hostile", "neutral", "friendly"]"#),
                "Includes only entities toward which the querier has one of these attitudes.",
            ),
        ],
    },
    Part {
        name: "Points",
        description: "The placed points nearby, such as cover spots. It takes `points` or `tag`.",
        fields: &[
            AROUND,
            RADIUS,
            field("points", Holds::Context, Absent::Nothing, "A list of vectors or entities."),
            field("tag", Holds::Name, Absent::Nothing, "The tag of the scene's points to take."),
        ],
    },
];

pub(super) const TESTS: &[Part] = &[
    Part {
        name: "Distance",
        description: "The straight distance to the item.",
        fields: &[FROM, MIN, MAX, IDEAL, WEIGHT],
    },
    Part {
        name: "Dot",
        description: "The dot product of two directions on the ground: 1 is the same, 0 perpendicular, -1 opposite.",
        fields: &[
            field(
                "lineA",
                Holds::Line,
                Absent::Means(r#"{"facing": "querier"}"#),
                "One direction.",
            ),
            field(
                "lineB",
                Holds::Line,
                Absent::Means(r#"{"from": "querier", "to": "item"}"#),
                "The other direction.",
            ),
            MIN,
            MAX,
            IDEAL,
            WEIGHT,
        ],
    },
    Part {
        name: "Reachable",
        description: "Whether there is a path to the item.",
        fields: &[FROM, EXPECT, WEIGHT],
    },
    Part {
        name: "PathLength",
        description: "The length of the path to the item. Drops the items that cannot be reached.",
        fields: &[FROM, MIN, MAX, IDEAL, WEIGHT],
    },
    Part {
        name: "LineOfSight",
        description: "Whether the item can be seen.",
        fields: &[FROM, EXPECT, WEIGHT],
    },
    Part {
        name: "Custom",
        description: "A test that the game defines.",
        fields: &[
            field("name", Holds::Name, Absent::Error, "The name that the game gave it."),
            MIN,
            MAX,
            IDEAL,
            WEIGHT,
        ],
    },
];

impl Field {
    pub fn default(&self) -> Option<serde_json::Value> {
        let Absent::Means(json) = self.absent else { return None };
        serde_json::from_str(json).ok()
    }
}
