"""Data that look like something else: codes for missing values, summary rows, merged cells."""

import zipfile
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from numeric.errors import DataError
from olsproof import fit, fit_arrays

DATA = "name,x,y\na,1,2\nb,2,7\nc,4,5\nd,7,11\ne,11,15\n"
SLOPE = Fraction(13, 11)


@pytest.fixture
def fitted(tmp_path):
    def run(content, formula="y ~ x", **reading):
        (tmp_path / "data.csv").write_text(content, encoding="utf-8")
        return fit(formula, tmp_path / "data.csv", **reading)

    return run


def slope(result):
    return result.exact("coef")[-1]


def words(result):
    return " ".join(str(result).split())


# Codes for missing values


@pytest.mark.parametrize("code", ["-999", "-999.0", "-9.99e2", "\u2212999", -999, -999.0, np.int64(-999)])
@pytest.mark.parametrize("cell", ["-999", "-9.990000e+02", "-999.000", "-0999", "-999." + "0" * 40])
def test_a_code_is_found_by_its_value(code, cell, fitted):
    ours = fitted(f"{DATA}f,{cell},3\n", missing=[code])
    assert (ours.n, slope(ours), ours.design.notes) == (5, SLOPE, ())


def test_only_the_code_is_missing(fitted):
    ours = fitted("x;y\n1,5;1\n-999,0;2\n999;3\n-9990;5\n9,000;4\n9.000;7\n", missing=[-999, 9.0])
    assert ours.variables()["x"].tolist() == [1.5, 999, -9990, 9000]


@pytest.mark.parametrize("missing", [-999, [-999], (-999.0,), "-999", {-999, None}, np.array([-999])])
@pytest.mark.parametrize("kind", [int, float, np.float32, object, str, "category"])
def test_codes_in_frames(missing, kind):
    frame = pd.DataFrame({"x": pd.Series([1, 2, -999, 2]).astype(kind), "y": [1, 3, 9, 5]})
    assert fit("y ~ x", frame, missing=missing).n == fit("y ~ factor(x)", frame, missing=missing).n == 3


def test_a_code_that_no_cell_holds_is_reported(fitted):
    assert "No cell in the columns used holds '999'" in words(fitted(DATA + "f,-999,3\n", missing=999))


def test_a_code_is_not_predicted_at(fitted):
    with pytest.raises(DataError, match="x is missing"):
        fitted(DATA, missing=-999).predict({"x": -999})


def test_the_text_na_in_a_frame_is_a_level():
    frame = pd.DataFrame({"region": ["EU", "EU", "NA", "NA", "APAC", "APAC"], "y": [1, 3, 6, 8, 2, 6]})
    ours = fit("y ~ region", frame)
    assert (ours.exact("coef"), ours.predict({"region": "NA"})[0].fit) == ([4, -2, 3], 7)
    assert fit("y ~ region", frame, missing="NA").n == 4
    assert fit("y ~ x", {"x": ["1", "NA", "3", "4"], "y": [1, 2, 3, 5]}).n == 3


def test_na_among_levels_in_a_file_is_missing_unless_told(fitted):
    text = "region,y\nEU,1\nEU,3\nNA,6\nNA,8\nAPAC,2\nAPAC,6\nEU,NA\n"
    printed = words(fitted(text, "y ~ region"))
    assert "3 rows (1 in y, 2 in region)" in printed
    assert "give --na-level" in printed
    assert fitted(text, "y ~ region", na_level=True).exact("coef") == [4, -2, 3]


# Decimal marks

THOUSANDS = 'y,x,k\n1,"1,200",{0}\n3,"2,500",3\n2,950,{0}\n6,"3,100",3\n'


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ . - k", "y ~ factor(k) + x"])
def test_a_column_that_is_not_used_as_numbers_sets_no_decimal_comma(formula, fitted):
    with pytest.raises(DataError, match=r"'1,200' in row 1 .* --decimal"):
        fitted(THOUSANDS.format('"1,2"'), formula)
    assert fitted(THOUSANDS.format('"1,2"'), decimal=".").variables()["x"][0] == 1200
    assert fitted(THOUSANDS.format("1.2"), formula).variables()["x"][0] == 1200


def test_nor_a_decimal_point_between_semicolons(fitted):
    with pytest.raises(DataError, match="--decimal"):
        fitted("y;x;version\n1;1.200;1.2\n3;2.500;1.3\n2;950;2.0\n")


def test_a_column_of_numbers_in_the_model_sets_the_mark(fitted):
    assert fitted("y;x\n1,5;1,200\n3;2,500\n2;9\n").variables()["x"][0] == 1.2


# Rows that sum up others

FOOTERS = [
    "Total,25,40\nSource: a survey,,\n",
    "Total,25,40\n\nSource: a survey\n",
    "Total,25,40\nSource: a survey\nAll figures in tonnes\n",
    "Mean,5,8\nSD,4.06,5.10\n",
    "Average,5,8\nStd. Dev.,4.06,5.10\nMin,1,2\nMax,11,15\nN,5,5\n",
    "Total (n = 5),25,40\n",
    "Median,4,7\n",
    "SD,4.06,5.10\n",
    "Yhteensä,25,40\n",
    ",25,40\n",
]


@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_is_never_fitted_unasked(footer, fitted):
    with pytest.raises(DataError, match="--last-row"):
        fitted(DATA + footer)
    ours = fitted(DATA + footer, last_row="drop")
    assert (ours.n, slope(ours)) == (5, SLOPE)
    assert "Left out at the end of the table: line 7" in words(ours)


def test_a_footer_can_be_kept(fitted):
    assert fitted(DATA + "Mean,5,8\nSD,4.06,5.10\n", last_row="keep").n == 7


@pytest.mark.parametrize(
    "text",
    [
        DATA.replace("\n", "\nTotal,25,40\n", 1),
        DATA.replace("c,", "Subtotal,3,9\nc,"),
        DATA.replace("c,", "East total,3,9\nc,") + "West total,22,31\n",
        DATA + "Mean,5,8\nSkewness,0.8,0.4\n",
    ],
)
def test_summary_rows_elsewhere_are_known_by_their_numbers(text, fitted):
    with pytest.raises(DataError, match="sums up other rows"):
        fitted(text)


@pytest.mark.parametrize("name", ["SD", "Max", "N", "Total Raisin Bran", "Mean Girls"])
def test_a_name_that_looks_like_a_label_is_data(name, fitted):
    assert fitted(f"{DATA}{name},3,9\n").n == fitted(DATA.replace("c,", f"{name},")).n + 1 == 6


def test_an_outlier_that_happens_to_be_a_sum_is_data(fitted):
    assert fitted("x,y\n1,1\n2,3\n3,2\n4,4\n10,10\n").n == 5
    with pytest.raises(DataError, match="holds the sums"):
        fitted("x,y\n" + "1,1\n2,3\n3,2\n4,4\n" * 2 + "20,20\n")


@pytest.mark.parametrize(
    "column", [["2024-01", "2024-02", "2024-03"], ["Jan-24", "Feb-24", "Mar-24"], [1j, 2j, 4j]]
)
def test_months_and_complex_numbers_are_no_levels(column):
    with pytest.raises(DataError, match=r"a date|complex"):
        fit("y ~ x", pd.DataFrame({"x": column, "y": [1, 3, 2]}))


def test_a_level_called_average_is_data(fitted):
    text = "rating,y\nGood,1\nPoor,3\nAverage,2\nGood,4\nPoor,6\nAverage,5\nSource: a survey\n"
    assert fitted(text, "y ~ rating", last_row="drop").n == 6


def test_margins_of_a_frame():
    frame = pd.DataFrame({"x": [1, 2, 4, 7, 11], "y": [2, 7, 5, 11, 15]})
    for extra in (frame.sum().to_frame("Total").T, frame.agg(["mean", "std"]), frame.sum().to_frame("All").T):
        with pytest.raises(DataError, match="--last-row"):
            fit("y ~ x", pd.concat([frame, extra]))
        assert slope(fit("y ~ x", pd.concat([frame, extra]), last_row="drop")) == SLOPE


# Workbooks

GROUPED = [
    ("group", "x", "y"),
    *(("a", 1, 1), (None, 2, 3), (None, 3, 2)),
    *(("b", 1, 4), (None, 2, 7), (None, 3, 6)),
    *(("c", 2, 2), (None, 3, 5), (None, 5, 4)),
]


def xlsx(book):
    site = "http://schemas.openxmlformats.org"
    kinds, main = f"{site}/officeDocument/2006/relationships", f"{site}/spreadsheetml/2006/main"

    def cell(place, value):
        inside = f' t="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
        return f'<c r="{place}"{inside}</c>' if value else ""

    def link(kind, target):
        return (
            f'<Relationships><Relationship Id="r" Type="{kinds}/{kind}" Target="{target}"/></Relationships>'
        )

    rows = "".join(
        f'<row r="{i}" hidden="{int(i == 4)}">{"".join(map(cell, (f"{c}{i}" for c in "BCD"), row))}</row>'
        for i, row in enumerate(GROUPED, start=1)
    )
    merges = "".join(f'<mergeCell ref="B{i}:B{i + 2}"/>' for i in (2, 5, 8))
    content = f"<sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells>"
    sheets = '<sheets><sheet name="S" sheetId="1" r:id="r"/></sheets>'
    book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
    book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml"))
    book.writestr("xl/workbook.xml", f'<workbook xmlns="{main}" xmlns:r="{kinds}">{sheets}</workbook>')
    book.writestr("xl/worksheets/sheet1.xml", f'<worksheet xmlns="{main}">{content}</worksheet>')


def ods(book):
    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        span = f'table:number-rows-spanned="{3 if value in "abc" else 1}"'
        return (
            f'<table:table-cell office:value-type="string" {span}><text:p>{value}</text:p></table:table-cell>'
        )

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = "".join(
        f'<table:table-row table:visibility="{"filter" if i == 4 else "visible"}">'
        f"{margin}{''.join(map(cell, row))}</table:table-row>"
        for i, row in enumerate(GROUPED, start=1)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    book.writestr("META-INF/manifest.xml", "<manifest/>")
    book.writestr(
        "content.xml",
        f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
    )


@pytest.mark.parametrize("write", [xlsx, ods])
def test_merged_cells_fill_their_rows_and_hidden_rows_are_reported(write, tmp_path):
    path = tmp_path / f"data.{write.__name__}"
    with zipfile.ZipFile(path, "w") as book:
        write(book)
    ours = fit("y ~ group + x", path)
    assert (ours.n, slope(ours)) == (9, Fraction(8, 13))
    assert "hides or filters out are read like the rest: 1, from line 4" in words(ours)


# pandas pairs by label


def test_series_in_different_orders_are_not_paired_by_position():
    frame = pd.DataFrame({"x": [1, 2, 4], "y": [5, 1, 3]})
    with pytest.raises(DataError, match="different orders"):
        fit_arrays(frame[["x"]], frame.y.sort_values())
    with pytest.raises(DataError, match="different orders"):
        fit("y ~ x", {"x": frame.x, "y": frame.y.sort_values()})


def test_new_rows_are_matched_by_name():
    X = pd.DataFrame({"a": [1, 2, 4, 3], "b": [0, 1, 1, 7]})
    ours = fit_arrays(X, [1, 3, 2, 5]).as_floats
    assert [point.fit for point in ours.predict(X[["b", "a"]])] == list(ours.fitted)
    assert ours.predict(X.iloc[1, ::-1])[0].fit == ours.fitted[1]
    with pytest.raises(DataError, match="has columns a, c"):
        ours.predict(X.rename(columns={"b": "c"}))


def test_one_row_of_a_frame_is_a_point():
    frame = pd.DataFrame({"x": [1, 2, 4], "y": [5, 1, 3]})
    ours = fit("y ~ x", frame).as_floats
    assert ours.predict(frame.iloc[1])[0].fit == ours.fitted[1]
