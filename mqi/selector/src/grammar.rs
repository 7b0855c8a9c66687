//! The grammar, from the loosest operator to the tightest. Once an operator is seen its operand must
//! follow, so nothing is parsed twice.

use nom::branch::alt;
use nom::combinator::{cut, map_opt, opt, value};
use nom::multi::{many0, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{Err, Parser};
use weir_types::glob;
use weir_types::properties::name::KEYWORDS;

use crate::NESTING_MAX;
use crate::expression::Expression;
use crate::field::Field;
use crate::literal::{Fault, Parsed, keyword, literal, string, symbol, word};
use crate::value::{Comparison, Operator};

type Level = for<'a> fn(&'a str, usize) -> Parsed<'a, Expression>;

const NOT_A_CONDITION: &str = "a condition is expected";
const NOT_A_NUMBER: &str = "arithmetic needs numbers";

/// The error has the length of the text that was left, and the fault.
pub(crate) fn selector(text: &str) -> Result<Expression, (usize, &'static str)> {
    match or(text.trim_start(), 0) {
        Ok(("", expression)) if expression.may_be_condition() => Ok(expression),
        Ok(("", _)) => Err((text.len(), NOT_A_CONDITION)),
        Ok((rest, _)) => Err((rest.len(), "an operator or the end is expected")),
        Err(Err::Error(Fault(left, fault)) | Err::Failure(Fault(left, fault))) => Err((left, fault)),
        Err(Err::Incomplete(_)) => unreachable!("the parsers are for complete input"),
    }
}

fn require(holds: bool, input: &str, fault: &'static str) -> Result<(), Err<Fault>> {
    if holds { Ok(()) } else { Err(Err::Failure(Fault(input.len(), fault))) }
}

fn expect<'a, T>(
    mut parser: impl Parser<&'a str, Output = T, Error = Fault>,
    fault: &'static str,
) -> impl Parser<&'a str, Output = T, Error = Fault> {
    move |input: &'a str| parser.parse(input).map_err(|_| Err::Failure(Fault(input.len(), fault)))
}

fn nested(level: Level, input: &str, depth: usize) -> Parsed<'_, Expression> {
    require(depth < NESTING_MAX, input, "the nesting is too deep")?;
    cut(|input| level(input, depth + 1)).parse(input)
}

fn or(input: &str, depth: usize) -> Parsed<'_, Expression> {
    logical(input, depth, "OR", and, Expression::Or)
}

fn and(input: &str, depth: usize) -> Parsed<'_, Expression> {
    logical(input, depth, "AND", not, Expression::And)
}

fn logical<'a>(
    input: &'a str,
    depth: usize,
    joiner: &'static str,
    part: Level,
    join: fn(Vec<Expression>) -> Expression,
) -> Parsed<'a, Expression> {
    let (rest, mut parts) = separated_list1(keyword(joiner), cut(|input| part(input, depth))).parse(input)?;
    if parts.len() == 1 {
        return Ok((rest, parts.remove(0)));
    }
    require(parts.iter().all(Expression::may_be_condition), input, NOT_A_CONDITION)?;
    Ok((rest, join(parts)))
}

fn not(input: &str, depth: usize) -> Parsed<'_, Expression> {
    let Ok((operand, _)) = keyword("NOT").parse(input) else { return predicate(input, depth) };
    let (rest, inner) = nested(not, operand, depth)?;
    require(inner.may_be_condition(), operand, NOT_A_CONDITION)?;
    Ok((rest, Expression::Not(inner.into())))
}

fn predicate(input: &str, depth: usize) -> Parsed<'_, Expression> {
    let (input, left) = sum(input, depth)?;
    if let Ok((input, how)) = comparison(input) {
        let (rest, right) = cut(|input| sum(input, depth)).parse(input)?;
        return Ok((rest, Expression::comparison(left, how, right)));
    }
    let (input, (is, negation)) = (opt(keyword("IS")), opt(keyword("NOT"))).parse(input)?;
    let (after, name) = opt(word).parse(input)?;
    let (rest, test) = match (is, name.unwrap_or_default().to_ascii_uppercase().as_str()) {
        (Some(_), "NULL") => (after, Expression::IsNull(left.into())),
        (Some(_), _) => return Err(Err::Failure(Fault(input.len(), "NULL is expected"))),
        (None, "BETWEEN") => between(after, depth, left)?,
        (None, "IN") => member(after, left)?,
        (None, "LIKE") => like(after, left)?,
        _ => {
            require(negation.is_none(), input, "BETWEEN, IN or LIKE is expected")?;
            (input, left)
        }
    };
    Ok((rest, if negation.is_some() { Expression::Not(test.into()) } else { test }))
}

fn comparison(input: &str) -> Parsed<'_, Comparison> {
    alt((
        value(Comparison::Unequal, alt((symbol("<>"), symbol("!=")))),
        value(Comparison::AtMost, symbol("<=")),
        value(Comparison::AtLeast, symbol(">=")),
        value(Comparison::Less, symbol("<")),
        value(Comparison::Greater, symbol(">")),
        value(Comparison::Equal, symbol("=")),
    ))
    .parse(input)
}

fn between(input: &str, depth: usize, left: Expression) -> Parsed<'_, Expression> {
    let bound = || cut(move |input| sum(input, depth));
    let (rest, (low, _, high)) =
        (bound(), expect(keyword("AND"), "AND is expected"), bound()).parse(input)?;
    Ok((rest, Expression::Compare(left.into(), vec![(Comparison::AtLeast, low), (Comparison::AtMost, high)])))
}

fn member(input: &str, left: Expression) -> Parsed<'_, Expression> {
    let list = delimited(symbol("("), separated_list1(symbol(","), literal), symbol(")"));
    let (rest, members) = expect(list, "a list of values in parentheses is expected").parse(input)?;
    Ok((rest, Expression::In(left.into(), members)))
}

fn like(input: &str, left: Expression) -> Parsed<'_, Expression> {
    let character = expect(map_opt(string, |text| text.parse().ok()), "one quoted character is expected");
    let (rest, (text, escape)) =
        (expect(string, "a quoted pattern is expected"), opt(preceded(keyword("ESCAPE"), character)))
            .parse(input)?;
    let pattern = glob::parse(&text, '%', '_', escape)
        .ok_or(Err::Failure(Fault(input.len(), "the escape must come before %, _ or itself")))?;
    Ok((rest, Expression::Like(left.into(), pattern)))
}

fn sum(input: &str, depth: usize) -> Parsed<'_, Expression> {
    arithmetic(input, depth, [("+", Operator::Add), ("-", Operator::Subtract)], product)
}

fn product(input: &str, depth: usize) -> Parsed<'_, Expression> {
    arithmetic(input, depth, [("*", Operator::Multiply), ("/", Operator::Divide)], operand)
}

fn arithmetic<'a>(
    input: &'a str,
    depth: usize,
    operators: [(&'static str, Operator); 2],
    part: Level,
) -> Parsed<'a, Expression> {
    let operator = alt(operators.map(|(text, operator)| value(operator, symbol(text))));
    let (rest, first) = part(input, depth)?;
    let (rest, others) = many0((operator, cut(|input| part(input, depth)))).parse(rest)?;
    if others.is_empty() {
        return Ok((rest, first));
    }
    require(first.may_be_number() && others.iter().all(|(_, it)| it.may_be_number()), input, NOT_A_NUMBER)?;
    Ok((rest, Expression::Arithmetic(first.into(), others)))
}

fn operand(input: &str, depth: usize) -> Parsed<'_, Expression> {
    if let (rest, Some(value)) = opt(literal).parse(input)? {
        return Ok((rest, Expression::Literal(value)));
    }
    if let Ok((inside, _)) = symbol("(").parse(input) {
        return terminated(|input| nested(or, input, depth), expect(symbol(")"), "a ) is expected"))
            .parse(inside);
    }
    if let Ok((after, sign)) = alt((value(1, symbol("+")), value(-1, symbol("-")))).parse(input) {
        let (rest, inner) = nested(operand, after, depth)?;
        require(inner.may_be_number(), after, NOT_A_NUMBER)?;
        let factor = Expression::Literal(weir_types::PropertyValue::Int64(sign));
        return Ok((rest, Expression::Arithmetic(inner.into(), vec![(Operator::Multiply, factor)])));
    }
    let (rest, name) = word(input)?;
    require(!KEYWORDS.iter().any(|own| own.eq_ignore_ascii_case(name)), input, "a keyword is out of place")?;
    let field =
        Field::named(name).ok_or(Err::Failure(Fault(input.len(), "no property can have that name")))?;
    Ok((rest, Expression::Field(field)))
}
