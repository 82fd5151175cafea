use super::*;
use alloc::{format, string::ToString};
use base64::Engine;

fn sample() -> Link {
    Link {
        language: LanguageId::Tablegen,
        settings: [("dialect".into(), "dxc".into())].into(),
        text: "include \"a.td\" // é + 😀\r\ndef X : A;\n".into(),
        files: [("a.td".into(), "class A;".into())].into(),
    }
}

#[test]
fn released_links_still_open() {
    let v1 = "v1=eJwdjDEKAjEQRa8y_NbF7WO1t7BIMyazITCkMCMsLAGPYWftObyQRzDZ8vPfezuUS4KD8U0lScGEKma5pAq3I2ZWCdaBuAW0CSbbWLkEfUQhDz5b9KB5pu-HTvR7v57-7kuUla7kaLn40VyzyhEcePeDcq39RGt_WOorTg";
    assert_eq!(Link::from_fragment(v1), Ok(sample()));
    let plain = Link::from_fragment("lang=ptx&text=add.s32%20%25r1%2C%20%25r1%2C%201%3B").unwrap();
    assert_eq!((plain.language, plain.text.as_str()), (LanguageId::Ptx, "add.s32 %r1, %r1, 1;"));
}

#[test]
fn any_text_comes_back_from_both_forms() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..300 {
        let mut character = || if random.bool() { random.char('\0'..='\x7f') } else { random.char(..) };
        let link = Link { text: (0..length).map(|_| character()).collect(), files: Files::new(), ..sample() };
        let fragment = link.to_fragment().unwrap();
        assert!(fragment.ends_with(|c: char| c.is_ascii_alphanumeric()), "{fragment}");
        assert_eq!(Link::from_fragment(&format!("{fragment}).")).as_ref(), Ok(&link));
        assert_eq!(Link::from_fragment(&link.to_plain_fragment()), Ok(link));
    }
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let fragment = sample().to_fragment().unwrap();
    for length in 1..fragment.len() {
        assert_eq!(Link::from_fragment(&fragment[..length]), Err(LinkError::Cut), "at {length}");
    }
}

#[test]
fn a_changed_character_never_gives_other_text() {
    let fragment = sample().to_fragment().unwrap();
    for at in 3..fragment.len() {
        for replacement in ["A", "z", "-", "|", "é", ""] {
            let opened = Link::from_fragment(&format!("{}{replacement}{}", &fragment[..at], &fragment[at + 1..]));
            assert!(opened.is_err() || opened == Ok(sample()), "{replacement} at {at}");
        }
    }
}

#[test]
fn plus_is_a_space_only_in_a_form_encoded_link() {
    let text = |fragment| Link::from_fragment(fragment).unwrap().text;
    assert_eq!(text("text=MOV+A%2B1"), "MOV A+1");
    assert_eq!(text("text=MOV%20A+1"), "MOV A+1");
}

#[test]
fn bad_links_name_their_fault() {
    let fault = |fragment| Link::from_fragment(fragment).unwrap_err();
    assert_eq!(fault("v2=abc"), LinkError::Newer);
    assert_eq!(fault("lang=tgsi&text=FRAG%0"), LinkError::Damaged);
    assert_eq!(fault("lang=tgsi&text=%C3"), LinkError::Damaged);
    assert_eq!(fault("lang=tgsi&dialect=me"), LinkError::Cut);
    assert!(fault("lang=glsl&text=x").to_string().contains("`glsl`"));
}

#[test]
fn inflation_stops_at_the_limit() {
    let stream = miniz_oxide::deflate::compress_to_vec_zlib(&alloc::vec![b' '; MAX_LINK_BYTES + 1], 1);
    let data = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(stream);
    assert_eq!(Link::from_fragment(&format!("v1={data}")), Err(LinkError::TooLarge));
}
