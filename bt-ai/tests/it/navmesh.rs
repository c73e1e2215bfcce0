use std::sync::Arc;

use bt_ai::{Motion, NavMesh, Navigation, Place};
use bt_core::{Vec2, Vec3};

use crate::support::*;

pub fn rectangle([left, bottom, right, top]: [f64; 4]) -> Vec<Vec2> {
    [[left, bottom], [right, bottom], [right, top], [left, top]].map(Vec2::from).to_vec()
}

pub fn room(walls: &[[f64; 4]]) -> NavMesh {
    let walls: Vec<_> = walls.iter().copied().map(rectangle).collect();
    NavMesh::floor(&rectangle([-10.0, -10.0, 10.0, 10.0]), &walls, 0.4).unwrap()
}

fn anywhere(dice: &mut Dice, reach: f64) -> Vec3 {
    at(dice.between(-reach, reach), dice.between(-reach, reach))
}

fn gap_to([left, bottom, right, top]: [f64; 4], point: Vec3) -> f64 {
    point.distance(at(point.x.clamp(left, right), point.y.clamp(bottom, top)))
}

#[test]
fn a_path_rounds_a_wall() {
    let mesh = room(&[[-1.0, -10.0, 1.0, 4.0]]);
    let path = mesh.find_path(at(-5.0, 0.0), at(5.0, 0.0)).unwrap();
    assert_eq!(path.len(), 3, "{path:?}");
    assert!(path[0].distance(at(-1.4, 4.4)) < 0.11 && path[1].distance(at(1.4, 4.4)) < 0.11);
    assert_near(path[2], at(5.0, 0.0));
    assert!(!mesh.is_straight(at(-5.0, 0.0), at(5.0, 0.0)));
    assert!(mesh.is_straight(at(-5.0, 5.0), at(5.0, 5.0)));
}

#[test]
fn a_gap_narrower_than_a_body_and_the_inside_of_a_wall_cannot_be_reached() {
    let mesh = room(&[[-1.0, -10.0, 1.0, 0.0], [-1.0, 0.7, 1.0, 10.0]]);
    assert_eq!(mesh.find_path(at(-5.0, 0.0), at(5.0, 0.0)), None);
    for point in [at(5.0, 0.0), at(-1.2, 5.0), at(-50.0, 0.0), at(f64::NAN, 0.0)] {
        assert!(!mesh.can_reach(at(-5.0, 0.0), point), "{point:?}");
    }
    assert!(mesh.can_reach(at(-5.0, 0.0), at(-1.5, 5.0)));
}

#[test]
fn a_step_into_a_wall_slides_along_it() {
    let mesh = room(&[[0.0, -10.0, 0.1, 10.0]]);
    assert_near(mesh.slide(at(-1.0, 0.0), at(5.0, 2.0)), at(-0.4, 2.0));
}

#[test]
fn a_walker_climbs_a_ramp_to_the_floor_above_its_head() {
    // A lower floor, a ramp up at its far end, and a landing that leads back over the lower floor.
    let vertices = [
        [0, 0, 0],
        [4, 0, 0],
        [4, 2, 0],
        [0, 2, 0],
        [10, 0, 3],
        [10, 2, 3],
        [12, 0, 3],
        [12, 2, 3],
        [12, 5, 3],
        [10, 5, 3],
        [0, 5, 3],
        [0, 3, 3],
        [10, 3, 3],
        [0, 0, 3],
        [3, 0, 3],
        [3, 3, 3],
    ];
    let vertices = vertices.map(|axes| Vec3::from(axes.map(f64::from)));
    let polygons: [&[usize]; 6] = [
        &[0, 1, 2, 3],
        &[1, 4, 5, 2],
        &[4, 6, 7, 5],
        &[5, 7, 8, 9, 12],
        &[12, 9, 10, 11, 15],
        &[13, 14, 15, 11],
    ];
    let mesh = Arc::new(NavMesh::new(&vertices, &polygons.map(Vec::from)).unwrap());
    assert_near(mesh.ground(at(7.0, 1.0)).unwrap(), Vec3::new(7.0, 1.0, 1.5));
    let (mut motion, mut walker, above) =
        (Motion::new(), body(1.0, 1.0, 0), Vec3::new(1.0, 1.0, 3.0));
    motion.go_to(Place::Point(above), 3.0);
    for _ in 0..300 {
        walker = motion.step(id(0), &scene_on(&mesh, &[walker]), 0.05).unwrap();
    }
    assert_near(walker.position, above);
}

#[test]
fn walkers_reach_every_reachable_point_of_random_rooms_and_enter_no_wall() {
    let (mut dice, mut walks) = (Dice(7), 0);
    for _ in 0..12 {
        let walls: Vec<_> = (0..10)
            .map(|_| {
                let corner = anywhere(&mut dice, 9.0);
                [
                    corner.x,
                    corner.y,
                    corner.x + dice.between(0.1, 5.0),
                    corner.y + dice.between(0.1, 3.0),
                ]
            })
            .collect();
        let mesh = Arc::new(room(&walls));
        for _ in 0..10 {
            let (from, to) = (anywhere(&mut dice, 9.5), anywhere(&mut dice, 9.5));
            if !(mesh.can_reach(from, to) && mesh.can_reach(to, from)) {
                continue;
            }
            walks += 1;
            let (mut motion, mut walker) = (Motion::new(), body(from.x, from.y, 0));
            motion.go_to(Place::Point(to), 4.0);
            let arrives = (0..600).any(|_| {
                walker = motion.step(id(0), &scene_on(&mesh, &[walker]), 1.0 / 30.0).unwrap();
                assert!(walls.iter().all(|wall| gap_to(*wall, walker.position) > 0.399));
                walker.position.distance(to) < 0.01
            });
            assert!(arrives, "{from:?} to {to:?} ended at {:?} among {walls:?}", walker.position);
        }
    }
    assert!(walks > 40, "{walks}");
}

#[test]
fn a_bad_mesh_is_refused_with_its_cause() {
    let square = [at(0.0, 0.0), at(1.0, 0.0), at(1.0, 1.0), at(0.0, 1.0)];
    let outline = rectangle([0.0, 0.0, 1.0, 1.0]);
    for (mesh, cause) in [
        (NavMesh::new(&square, &[vec![2, 1, 0]]), "clockwise"),
        (NavMesh::new(&square, &[vec![0, 1, 9]]), "out-of-bounds"),
        (NavMesh::new(&[at(f64::NAN, 0.0)], &[]), "vertex 0"),
        (NavMesh::floor(&outline[..2], &[], 0.0), "the outline"),
        (NavMesh::floor(&outline, &[vec![]], 0.0), "obstacle 0"),
        (NavMesh::floor(&outline, &[], f64::NAN), "clearance"),
        (NavMesh::floor(&outline, &[], 5.0), "no walkable area"),
        (NavMesh::floor(&outline, &[], 1e6), "no walkable area"),
        (NavMesh::floor(&[Vec2::ZERO; 3], &[], 0.1), "no walkable area"),
    ] {
        let error = mesh.unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn in_a_large_level_short_and_long_detours_are_both_found_and_walkable() {
    let pillar = |n: i32| {
        let [x, y] = [n % 20, n / 20].map(|step| f64::from(step) * 5.0 - 48.0);
        rectangle([x, y, x + 1.0, y + 1.0])
    };
    let walls: Vec<_> = (0..400).map(pillar).chain([rectangle([-0.5, -50.0, 0.0, 44.0])]).collect();
    let mesh = NavMesh::floor(&rectangle([-50.0, -50.0, 50.0, 50.0]), &walls, 0.4).unwrap();
    let length = |from: Vec3, to: Vec3| {
        let path = [vec![from], mesh.find_path(from, to).unwrap()].concat();
        assert!(path.windows(2).all(|leg| mesh.is_straight(leg[0], leg[1])), "{path:?}");
        path.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>()
    };
    for y in (0..16).map(|row| f64::from(row) * 5.0 - 47.5) {
        assert!((4.1..5.5).contains(&length(at(10.5, y), at(14.5, y))));
        assert!(length(at(-1.2, y), at(0.7, y)) > 2.0 * (44.0 - y));
    }
}

/// A level's way from its own coordinates to the world's.
fn placement(degrees: f64, offset: f64) -> impl Fn(Vec2) -> Vec2 + Copy {
    let (sin, cos) = degrees.to_radians().sin_cos();
    move |at| Vec2::new(at.x * cos - at.y * sin + offset, at.x * sin + at.y * cos - offset / 3.0)
}

fn placed(
    outline: [f64; 4],
    walls: &[[f64; 4]],
    clearance: f64,
    place: impl Fn(Vec2) -> Vec2,
) -> NavMesh {
    let shape = |sides: &[f64; 4]| rectangle(*sides).into_iter().map(&place).collect::<Vec<_>>();
    NavMesh::floor(&shape(&outline), &walls.iter().map(shape).collect::<Vec<_>>(), clearance)
        .unwrap()
}

#[test]
fn a_room_with_crates_against_a_wall_can_be_turned_by_any_angle() {
    let crates = [[-3.0, -20.0, -1.0, -18.0], [-1.0, -20.0, 1.0, -18.0]];
    for degrees in 0..90 {
        let place = placement(degrees.into(), 0.0);
        let mesh = placed([-20.0, -20.0, 20.0, 20.0], &crates, 0.4, place);
        let [from, to] = [-6.0, 4.0].map(|x| place(Vec2::new(x, -19.0))).map(|it| at(it.x, it.y));
        let path = mesh.find_path(from, to).unwrap();
        let legs = [&from].into_iter().chain(&path).zip(&path);
        let length: f64 = legs.map(|(start, end)| start.distance(*end)).sum();
        assert!((10.7..10.9).contains(&length), "{length} m at {degrees} degrees");
    }
}

#[test]
fn turned_and_far_off_tile_levels_connect_exactly_the_tiles_that_share_a_side() {
    const SIDE: usize = 8;
    let mut dice = Dice(19);
    for round in 0..120 {
        let is_wall: Vec<_> = (0..SIDE * SIDE).map(|_| dice.between(0.0, 1.0) < 0.35).collect();
        let corner = |tile: usize| Vec2::new((tile % SIDE) as f64, (tile / SIDE) as f64) * 2.0;
        let tiles =
            |wanted| (0..SIDE * SIDE).filter(|tile| is_wall[*tile] == wanted).collect::<Vec<_>>();
        let (walls, open) = (tiles(true), tiles(false));
        let walls: Vec<_> =
            walls.into_iter().map(corner).map(|it| [it.x, it.y, it.x + 2.0, it.y + 2.0]).collect();
        let mut reached = vec![open[0]];
        while let Some(next) = open.iter().find(|tile| {
            !reached.contains(tile)
                && reached.iter().any(|it| corner(*it).distance(corner(**tile)) == 2.0)
        }) {
            reached.push(*next);
        }

        let place = placement(dice.between(0.0, 360.0), [0.0, 100.0, 5e3, 3e6][round % 4]);
        let clearance = [0.4, 0.0, 0.9][round % 3];
        let mesh = placed([0.0, 0.0, 16.0, 16.0], &walls, clearance, place);
        let within = |tile, x, y| {
            Some(place(corner(tile) + Vec2::new(x, y))).map(|it| at(it.x, it.y)).unwrap()
        };
        let start = within(open[0], 1.0, 1.0);
        for tile in 0..SIDE * SIDE {
            let (goal, is_reached) = (within(tile, 1.0, 1.0), reached.contains(&tile));
            assert_eq!(mesh.can_reach(start, goal), is_reached, "round {round}, tile {tile}");
            if is_reached {
                assert_near(*mesh.find_path(start, goal).unwrap().last().unwrap(), goal);
                let near_side = within(tile, clearance + 0.02, 1.0);
                assert!(mesh.is_straight(goal, near_side), "round {round}, tile {tile}");
            }
        }
    }
}
