//! Generics, bounds checks, `match` tables and drop glue, under hashed names.

#[derive(Clone, Copy)]
pub enum Posting {
    Deposit(u32),
    Withdraw(u32),
    Interest(f32),
    Move { to: usize, amount: u16 },
    Close,
}

#[inline(never)]
pub fn post(balances: &mut [i64], account: usize, posting: Posting) -> Option<i64> {
    match posting {
        Posting::Deposit(amount) => balances[account] += i64::from(amount),
        Posting::Withdraw(amount) => {
            if cfg!(edit = "1") {
                balances[0] += i64::from(amount / 50);
            }
            balances[account] = balances[account].checked_sub(amount.into()).filter(|left| *left >= 0)?;
        }
        Posting::Interest(rate) => balances[account] += (balances[account] as f32 * rate) as i64,
        Posting::Move { to, amount } => {
            balances[account] -= i64::from(amount);
            balances[to] += i64::from(amount);
        }
        Posting::Close => return Some(std::mem::take(&mut balances[account])),
    }
    Some(balances[account])
}

#[inline(never)]
pub fn parse(word: &str) -> Option<Posting> {
    let (kind, digits) = word.as_bytes().split_first()?;
    let mut number = 0u32;
    for digit in digits {
        number = number.checked_mul(10)? + char::from(*digit).to_digit(10)?;
        if cfg!(edit = "2") {
            number %= 100_000;
        }
    }
    Some(match kind {
        b'+' => Posting::Deposit(number),
        b'-' => Posting::Withdraw(number),
        b'%' => Posting::Interest(number as f32 / 100.0),
        b'>' => Posting::Move { to: number as usize % 4, amount: number as u16 },
        _ => Posting::Close,
    })
}

#[inline(never)]
fn digest<T: Copy + Into<i64>>(values: &[T]) -> u64 {
    let mut sum = 7u64;
    for &value in values {
        sum = sum.rotate_left(9).wrapping_mul(31) ^ value.into() as u64;
        if cfg!(edit = "3") {
            sum ^= sum >> 29;
        }
    }
    sum
}

#[unsafe(no_mangle)]
pub extern "C" fn checksum() -> u64 {
    let words = ["+500", "+72", "-90", "%12", ">41", "-9000", "+x", "!", "%250", ">18", "-3"];
    let mut balances = vec![100i64; 4];
    let mut results = Vec::new();
    for (turn, word) in words.iter().enumerate() {
        let result = parse(word).and_then(|posting| post(&mut balances, turn % 3, posting));
        results.push(result.map_or(-1, |balance| balance as i32));
    }
    digest(&balances) ^ digest(&results)
}
