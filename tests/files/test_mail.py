import compressed_rtf
import pytest

from tests.files.makers import compound, mail, outlook, pdf, picture, saved


def raw(kind, body):
    return f"Content-Type: {kind}\r\nContent-Transfer-Encoding: 8bit\r\n\r\n".encode() + body


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "I haven’t €30,000"),
        ("windows-874", "cp874", "ก"),
        ("iso-8859-8-i", "iso-8859-8", "א"),
        ("ks_c_5601-1987", "cp949", "똠"),
        ("gb2312", "gbk", "镕"),
        ("shift_jis", "cp932", "①"),
    ],
)
def test_a_label_means_the_encoding_that_mail_programs_take_it_for(document, label, codec, text):
    assert document("a.eml", raw(f"text/plain; charset={label}", text.encode(codec))).text == text


def test_flowed_text_is_joined(document):
    body = b"I earn $52,0 \r\n00. I have never  \r\nmissed one.\r\n> You  \r\n> asked \r\n From Ann\r\n-- \r\nAnn"
    assert document("a.eml", raw("text/plain; format=flowed; delsp=yes", body)).text.splitlines() == [
        *("I earn $52,000. I have never missed one.", "> You asked", "From Ann", "-- ", "Ann")
    ]


def test_an_email_that_is_cut_short_or_wrongly_encoded_is_unread(document):
    message = mail("I am 34.")
    message.add_attachment("More")
    whole = message.as_bytes()
    assert document("a.eml", whole[: whole.index(b"34.") + 3]).unread == ("the email is cut short or damaged",)
    assert "not in the encoding" in document("a.eml", raw("text/plain; charset=utf-8", b"Jos\xe9")).unread[0]


def test_a_picture_from_the_web_is_unread_unless_too_small_for_words(document):
    body = '<p>Hi<img src="https://example.org/t.gif" width=1 height=1><img src="https://example.org/pay.png?a=1">'
    assert document("a.eml", mail(body, "html").as_bytes()).unread == ("it shows pay.png, which is not in the file",)


def test_an_outlook_message_gives_its_headers_body_and_attachments(read, save):
    headers = {0x0037: "Prêt", 0x0C1A: "Ann", 0x5D01: "ann@example.org", 0x0E04: "Loans", 0x0039: 134_116_992 * 10**9}
    body = {0x1000: "I am 19 34.", 0x1013: "<p>I’m <s>19</s> 34.<img src='cid:a'>".encode(), 0x3FDE: 65001}
    attachments = [
        {0x3707: "pay.pdf", 0x3701: pdf("Payslip")},
        {0x370E: "image/png", 0x3712: "a", 0x3701: saved(picture("Net pay 900"))},
        {0x3001: "Earlier", 0x3701: outlook({0x1000: "Forwarded"}, header=24)},
        {0x3707: "shared.docx"},
    ]
    result = read(save("a.msg", compound(outlook(headers | body, attachments))))
    assert result.texts["a"] == {
        "a.msg": "From: Ann <ann@example.org>\nTo: Loans\nDate: Thu, 01 Jan 2026 00:00:00 +0000\n"
        "Subject: Prêt\n\nI’m 34.",
        "a.msg/pay.pdf": "Payslip",
        "a.msg/attachment 2.png": "Net pay 900",
        "a.msg/Earlier": "Forwarded",
        "a.msg/shared.docx": "",
    }
    assert list(result.unread) == ["a.msg/shared.docx"]


def test_outlook_html_is_taken_out_of_its_rtf_wrapping(document):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 I earn "
        rb"{\*\htmltag84 <s>}\htmlrtf {\strike \htmlrtf0 \'a360\htmlrtf }\htmlrtf0 {\*\htmltag92 </s>}"
        rb"\u8364?30\htmlrtf\par}\htmlrtf0 {\*\htmltag72 </p>}}"
    )
    message = outlook({0x1000: "I earn £60€30", 0x1009: compressed_rtf.compress(rtf)})
    assert document("a.msg", compound(message)).text == "I earn €30"


def test_wrapped_html_is_decoded_by_its_fonts_and_keeps_its_signs(document):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}{\f1\fnil\fcharset128 Gothic;}}"
        rb"{\*\htmltag64 <p>}I don\rquote t owe \endash 52\-000 \htmlrtf {\f1 \htmlrtf0 \'89~\htmlrtf }\htmlrtf0 "
        rb"\uc2 \u8364\'a2\'e35\uc0 \u8364 6}"
    )
    assert (
        document("a.msg", compound(outlook({0x1009: compressed_rtf.compress(rtf)}))).text == "I don’t owe –52000 円€5€6"
    )


def test_an_older_outlook_message_lends_its_code_page_to_its_attachments(read, save):
    message = outlook({0x3FFD: 1251}, [{0x3701: b"Net pay 900"}])
    message["__substg1.0_1000001E"] = "Доход".encode("cp1251")
    message["__attach_version1.0_#00000000"]["__substg1.0_3707001E"] = "счёт.txt".encode("cp1251")
    assert read(save("a.msg", compound(message))).texts["a"] == {"a.msg": "Доход", "a.msg/счёт.txt": "Net pay 900"}


def test_a_signed_outlook_message_is_read_from_the_mail_within(read, save):
    message = outlook({}, [{0x3707: "smime.p7m", 0x370E: "multipart/signed", 0x3701: raw("text/plain", b"I am 34.")}])
    assert read(save("a.msg", compound(message))).texts["a"] == {"a.msg/signed.eml": "I am 34."}
