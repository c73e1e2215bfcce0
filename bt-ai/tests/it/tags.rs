use bt_ai::{TagRegistry, Tags};

use crate::support::tag;

#[test]
fn a_tag_matches_the_levels_above_it_and_nothing_else() {
    let strafing = tag("Enemy.Status.Strafing");
    for family in ["Enemy", "Enemy.Status", "Enemy.Status.Strafing"] {
        assert!(strafing.matches(&tag(family)), "{family}");
    }
    for other in ["Enemy.Stat", "Status", "Enemy.Status.Strafing.Left"] {
        assert!(!strafing.matches(&tag(other)), "{other}");
    }
}

#[test]
fn declaring_a_tag_declares_its_levels_and_a_slip_gets_the_nearest() {
    let mut registry = TagRegistry::new();
    registry.declare("Enemy.Status.Strafing").unwrap();
    assert_eq!(registry.get("enemy.status").unwrap().name(), "Enemy.Status");
    let error = registry.get("Enemy.Status.Strfaing").unwrap_err();
    assert_eq!(error.code(), "unknown-tag");
    assert_eq!(error.help(), Some("did you mean `Enemy.Status.Strafing`?"));
}

#[test]
fn a_name_with_an_empty_level_or_a_space_is_refused() {
    for name in ["", ".", "A.", ".A", "A..B", "A. B"] {
        assert_eq!(TagRegistry::new().declare(name).unwrap_err().code(), "bad-tag", "{name}");
    }
}

#[test]
fn a_tag_added_twice_stays_until_removed_twice() {
    let (mut tags, slow) = (Tags::new(), tag("Status.Slow"));
    tags.add(&slow);
    tags.add(&slow);
    assert_eq!(tags.count(&tag("Status")), 2);
    assert!(!tags.remove(&tag("Status")));
    assert!(tags.remove(&slow) && tags.has(&slow));
    assert!(tags.remove(&slow) && !tags.has(&slow));
    assert!(!tags.remove(&slow));
}

#[test]
fn effects_overlap_and_each_takes_back_only_its_own_count() {
    let (mut tags, stunned) = (Tags::new(), tag("Status.Stunned"));
    tags.add(&stunned);
    tags.add_for(&stunned, 1.0);
    tags.add_for(&stunned, 0.5);
    let counts: Vec<_> = (0..10)
        .map(|_| {
            tags.update(0.1);
            tags.count(&stunned)
        })
        .collect();
    assert_eq!(counts, [3, 3, 3, 3, 2, 2, 2, 2, 2, 1]);
}

#[test]
fn an_endless_effect_survives_a_save_and_can_be_ended() {
    let mut tags = Tags::new();
    tags.add_for(&tag("Status.Cursed"), f64::INFINITY);
    let mut loaded: Tags = serde_json::from_str(&serde_json::to_string(&tags).unwrap()).unwrap();
    loaded.update(1e9);
    assert!(loaded.has(&tag("Status")));
    loaded.end_effects(&tag("Status"));
    assert_eq!(loaded, Tags::new());
}
