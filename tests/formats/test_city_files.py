import numpy as np
import pytest

from hillwise.core.errors import InputError
from hillwise.formats.tsplib import read_cities, read_tour

MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
POINTS = [[0, 0], [1.5, 2], [3, -4]]
EUC = "NAME: a\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 1.5 2\n3 3 -4\n"


@pytest.mark.parametrize(
    ("layouts", "numbers"),
    [
        ("FULL_MATRIX", "99 1 2 3 1 99 4\n5 2 4 99 6 3 5 6 99"),
        ("UPPER_ROW LOWER_COL", "1 2 3\n4 5\n6"),
        ("LOWER_ROW UPPER_COL", "1\n2 4\n3 5 6"),
        ("UPPER_DIAG_ROW LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_every_layout_gives_the_full_matrix(write, layouts, numbers):
    for layout in layouts.split():
        head = f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {layout}\nEDGE_WEIGHT_SECTION\n"
        cities = read_cities(write(head + numbers))
        assert cities.matrix.tolist() == MATRIX and cities.matrix.dtype == np.int64


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", [1, 2, 3, 4]),
        ("4\n0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0\n", [1, 2, 3, 4]),
        (",0,1,2,3\n0,0,1,2,3\n1,1,0,4,5\n2,2,4,0,6\n3,3,5,6,0\n", [0, 1, 2, 3]),
        ("Distances\n;w;x;y;z\nw;;1;2;3\nx;1;;4;5\ny;2;4;;6,0\nz;3;5;6;\n", list("wxyz")),
        ("from,b,a,c,d\na,1,-,2,3\nb,-,1,4,5\nc,4,2,-,6\nd,5,3,6,-\n", list("abcd")),
        ("a,b,c,d\n0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", list("abcd")),
        ("a,0,1,2,3\nb,1,0,4,5\nc,2,4,0,6\nd,3,5,6,0\n", list("abcd")),
    ],
)
def test_a_matrix_may_have_labels_on_either_side(write, text, labels):
    cities = read_cities(write(text))
    assert (cities.labels, cities.matrix.tolist(), cities.metric) == (labels, MATRIX, "EXPLICIT")


@pytest.mark.parametrize(
    ("text", "labels", "metric"),
    [
        (EUC, [1, 2, 3], "EUC_2D"),
        (EUC.lower().replace(".", ",") + "eof\n", [1, 2, 3], "EUC_2D"),
        ("0,0\n1.5,2\n3,-4\n", [1, 2, 3], "EUCLIDEAN"),
        ("0 0 0\n1 1,5 2\n2 3 -4\n", [0, 1, 2], "EUCLIDEAN"),
        ("a,0,0\nb,1.5,2\nc,3,-4\n", list("abc"), "EUCLIDEAN"),
        ("Stops\nY;ID;X\n0;10;0\n2;30;1,5\n-4;20;3\n", [10, 30, 20], "EUCLIDEAN"),
        ('Stadt,Lon,Lat\n"Ulm, DE",0,0\nKöln,2,1.5\nBonn,-4,3\n', ["Ulm, DE", "Köln", "Bonn"], "HAVERSINE"),
    ],
)
def test_points_are_raw(write, text, labels, metric):
    cities = read_cities(write(text))
    assert (cities.labels, cities.points.tolist(), cities.metric) == (labels, POINTS, metric)


def test_tiny_matrices_are_told_from_points(write):
    assert read_cities(write("0,4\n9,0\n")).matrix.tolist() == [[0, 4], [9, 0]]
    assert read_cities(write("0\n")).matrix.tolist() == [[0]]
    assert read_cities(write("0,0\n9,0\n")).points.tolist() == [[0, 0], [9, 0]]
    assert read_cities(write("x,y\n0,4\n9,0\n")).points.tolist() == [[0, 4], [9, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EUC.replace("3 3 -4\n", ""), ":3: the header promises 3 cities, but the file has 2"),
        (EUC.replace("1.5", "NaN"), ":7: expected a number"),
        (EUC.replace("3 3 -4", "2 3 -4"), ":8: expected a whole number that no other"),
        (EUC.replace("TSP", "CVRP"), "got CVRP"),
        (EUC.replace("EUC_2D", "XRAY1"), "XRAY1"),
        (EUC + "FIXED_EDGES_SECTION\n1 2\n-1\n", "FIXED_EDGES_SECTION is not supported"),
        (EUC.replace(": 3", ": 3000000000"), "too many cities"),
        ("lat,lon\n95,0\n", "latitude"),
        ("name,x,y\na,0,0\na,1,1\n", ":3: the name 'a' is already on line 2"),
        ("value,weight\n1,2\n3,4\n5,6\n", "not the columns of points"),
        ("10,1,2\n20,3,4\n35,5,6\n40,1,1\n", "id or a coordinate"),
        ("0,1,2,3,4\n1,0,4,5,6\n2,4,0,6,7\n", "square matrix"),
    ],
)
def test_bad_files_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_cities(write(text))


def test_published_tours_have_their_published_lengths(data):
    for name, length in {"bayg29": 1610, "bays29": 2020, "berlin52": 7542, "a280": 2579, "pr1002": 259045}.items():
        cities = read_cities(data / f"tsp/{name}.tsp")
        tour = np.array(read_tour(data / f"tsp/{name}.opt.tour")) - 1
        if cities.matrix is None:
            legs = np.floor(np.hypot(*(cities.points[tour] - cities.points[np.roll(tour, 1)]).T) + 0.5)
        else:
            legs = cities.matrix[tour, np.roll(tour, 1)]
        assert legs.sum() == length and cities.points.shape == (len(tour), 2)


def test_every_public_instance_is_read(data):
    for path in data.glob("tsp/*sp"):
        extra = path.name == "ftv33.atsp"
        assert len(read_cities(path).labels) == int("".join(filter(str.isdigit, path.name))) + extra
