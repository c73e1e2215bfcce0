//! `TRYBUILD=overwrite cargo test -p bt-macros` rewrites the expected errors.

#[test]
fn each_misuse_is_one_clear_error_on_the_users_own_token() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
