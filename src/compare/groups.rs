//! Groups of registers, such as SASS's `R4:R5`, whose members have taken the names of others.

use crate::rules::Dialect;

/// Writes each group of `line` that no instruction could have as a list: `{UR6, UR5}`. `None`
/// if the dialect writes all groups as lists.
pub fn list_impossible(dialect: &Dialect, line: &[u8]) -> Option<Vec<u8>> {
    let &[sign] = dialect.syntax.group_sign.as_bytes() else { return None };
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"'@".contains(byte) || *byte == sign;
    let mut listed = Vec::with_capacity(line.len());
    for chunk in line.chunk_by(|a, b| is_part(a) == is_part(b)) {
        let members: Vec<&[u8]> = chunk.split(|&byte| byte == sign).collect();
        match members.len() > 1 && is_possible(dialect, &members) == Some(false) {
            true => listed.extend([b"{", &members.join(&b", "[..])[..], b"}"].concat()),
            false => listed.extend_from_slice(chunk),
        }
    }
    Some(listed)
}

/// A group is a run of registers that starts at a multiple of its size. `None` if it is no group.
fn is_possible(dialect: &Dialect, members: &[&[u8]]) -> Option<bool> {
    let registers = &dialect.registers;
    let bare = |member: &&[u8]| dialect.register(member.split(|byte| b"'@".contains(byte)).next()?);
    let ids = members.iter().map(bare).collect::<Option<Vec<_>>>()?;
    let number = registers[ids[0]].name.trim_start_matches(|c: char| !c.is_ascii_digit());
    let is_aligned = number
        .parse()
        .is_ok_and(|number: usize| number.is_multiple_of(ids.len().next_power_of_two()));
    Some(is_aligned && ids.windows(2).all(|pair| registers[pair[0]].next == pair[1]))
}
