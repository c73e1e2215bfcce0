use bt_ai::{Attitude, Body, Contact, Scene, Sight, Team, Teams};

use crate::support::*;

fn look(scene: &Scene, known: Option<Contact>, elapsed: f64) -> Option<Contact> {
    Sight::default().look(scene, id(0), known, elapsed, |_, _| true)
}

fn look_at(other: Body, known: Option<Contact>, elapsed: f64) -> Option<Contact> {
    look(&scene(&[body(0.0, 0.0, 0), other]), known, elapsed)
}

#[test]
fn different_teams_are_hostile_until_a_pair_is_set() {
    let (mut teams, [a, b, c]) = (Teams::default(), [0, 1, 2].map(Team));
    assert_eq!(
        (teams.attitude(a, a), teams.attitude(a, b)),
        (Attitude::Friendly, Attitude::Hostile)
    );
    teams.set(a, b, Attitude::Neutral);
    teams.set_one_way(a, c, Attitude::Friendly);
    assert_eq!(
        (teams.attitude(a, b), teams.attitude(b, a)),
        (Attitude::Neutral, Attitude::Neutral)
    );
    assert_eq!(
        (teams.attitude(a, c), teams.attitude(c, a)),
        (Attitude::Friendly, Attitude::Hostile)
    );
}

#[test]
fn the_index_finds_what_a_look_at_every_body_finds() {
    let mut dice = Dice(1);
    for count in [0, 1, 2, 17, 300] {
        // Whole coordinates put many bodies on one line, and on the very edge of a search.
        let mut whole = || dice.between(-9.0, 9.0).round();
        let mut bodies: Vec<_> = (0..count).map(|_| body(whole(), whole(), 0)).collect();
        bodies.extend([body(1e12, -1e12, 0), dead(body(0.0, 0.0, 0)), body(f64::NAN, 0.0, 0)]);
        let scene = scene(&bodies);
        for radius in [-1.0, 0.0, 1.0, 3.0, 7.5, f64::INFINITY, f64::NAN] {
            let center = at(whole(), whole());
            let mut found: Vec<_> =
                scene.within(center, radius).map(|(entity, _)| entity).collect();
            found.sort();
            let is_in = |body: &Body| body.alive && body.position.distance(center) <= radius;
            let expected = (0..).map(id).zip(&bodies).filter(|(_, body)| is_in(body));
            assert_eq!(found, expected.map(|(entity, _)| entity).collect::<Vec<_>>());
        }
    }
}

#[test]
fn it_sees_only_living_enemies_in_range_and_in_view() {
    assert!(look_at(body(9.9, 0.0, 1), None, 0.0).is_some_and(|contact| contact.visible));
    assert!(look_at(body(1.0, 1.7, 1), None, 0.0).is_some());
    for unseen in
        [body(10.1, 0.0, 1), body(1.0, 1.8, 1), body(2.0, 0.0, 0), dead(body(2.0, 0.0, 1))]
    {
        assert_eq!(look_at(unseen, None, 0.0), None, "{unseen:?}");
    }
}

#[test]
fn the_view_reaches_across_the_seam() {
    let viewer = body(0.0, 0.0, 0).with_facing(170.0);
    assert!(look(&scene(&[viewer, body(-5.0, -1.0, 1)]), None, 0.0).is_some());
}

#[test]
fn it_takes_the_nearest_that_no_wall_hides() {
    let scene =
        scene(&[body(0.0, 0.0, 0), body(8.0, 0.0, 1), body(2.0, 0.0, 1), body(5.0, 0.0, 1)]);
    let contact = Sight::default().look(&scene, id(0), None, 0.0, |_, to| to.x != 2.0);
    assert_eq!(contact.unwrap().target, id(3));
}

#[test]
fn it_can_notice_friends_but_never_itself() {
    let mut sight = Sight::default();
    sight.notices = [Attitude::Friendly].into_iter().collect();
    let scene = scene(&[body(0.0, 0.0, 0), body(1.0, 0.0, 1), body(4.0, 0.0, 0)]);
    assert_eq!(sight.look(&scene, id(0), None, 0.0, |_, _| true).unwrap().target, id(2));
}

#[test]
fn it_keeps_its_target_out_to_the_lose_radius_though_another_is_nearer() {
    let known = look_at(body(9.0, 0.0, 1), None, 0.0);
    let later = scene(&[body(0.0, 0.0, 0), body(11.9, 0.0, 1), body(1.0, 0.0, 1)]);
    let kept = look(&later, known, 60.0).unwrap();
    assert_eq!((kept.target, kept.visible, kept.position), (id(1), true, at(11.9, 0.0)));
}

#[test]
fn it_remembers_where_it_last_saw_its_target_and_then_forgets() {
    let mut known = look_at(body(9.0, 0.0, 1), None, 0.0);
    for _ in 0..29 {
        known = look_at(body(12.1, 0.0, 1), known, 0.1);
    }
    assert_eq!(known.map(|it| (it.visible, it.position)), Some((false, at(9.0, 0.0))));
    assert_eq!(look_at(body(12.1, 0.0, 1), known, 0.1), None);
}

#[test]
fn it_forgets_at_once_a_target_that_dies_leaves_or_makes_peace() {
    let known = look_at(body(5.0, 0.0, 1), None, 0.0);
    assert_eq!(look_at(dead(body(5.0, 0.0, 1)), known, 0.0), None);
    assert_eq!(look(&scene(&[body(0.0, 0.0, 0)]), known, 0.0), None);
    assert_eq!(look_at(body(5.0, 0.0, 0), known, 0.0), None);
}

#[test]
fn a_noise_in_earshot_gives_its_source_away_once() {
    let bodies = [body(0.0, 0.0, 0), body(-20.0, 0.0, 1)];
    let mut scene = scene(&bodies);
    scene.report_noise(id(1), at(-6.0, 0.0), 5.0);
    assert_eq!(look(&scene, None, 0.1), None);
    scene.report_noise(id(1), at(-4.0, 0.0), 5.0);
    fill(&mut scene, 0.4, &bodies);
    let heard = look(&scene, None, 0.5).unwrap();
    assert_eq!((heard.target, heard.position, heard.visible), (id(1), at(-4.0, 0.0), false));
    fill(&mut scene, 0.5, &bodies);
    assert_eq!(look(&scene, None, 0.5), None);
}

#[test]
fn damage_from_an_enemy_renews_the_memory_and_from_a_friend_means_nothing() {
    let mut scene = scene(&[body(0.0, 0.0, 0), body(-50.0, 0.0, 1), body(-1.0, 0.0, 0)]);
    scene.report_damage(id(2), id(0));
    assert_eq!(look(&scene, None, 0.1), None);
    scene.report_damage(id(1), id(0));
    let renewed = look(&scene, Some(Contact::new(id(1), at(0.0, 0.0))), 10.0).unwrap();
    assert_eq!((renewed.position, renewed.age), (at(-50.0, 0.0), 0.0));
}
