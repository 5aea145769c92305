"""Pictures of solutions, and results in a notebook. What is drawn is read back from the axis."""

import base64
import dataclasses
import pickle
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import hillwise as hw
from hillwise.api.instances import each_instance
from hillwise.cli.app import main
from hillwise.core.display.canvas import BLUE, INK, ORANGE, render
from hillwise.problems import PROBLEMS
from hillwise.problems.pictures.layout import scaled_to_plane

FORMULA, MARKUP = r"$\nonsense^$", "<img src=x>"
SOURCES = {
    "maxcut": ("er:n=1,p=0", "er:n=20,p=0.2", "er:n=400,p=0", "er:n=400,p=0.1"),
    "mis": ("er:n=1,p=0", "er:n=70,p=0.02", "er:n=400,p=0.1"),
    "clique": ("er:n=9,p=1", "er:n=60,p=1"),
    "knapsack": ("uniform:n=0", "uniform:n=9", "uniform:n=30000"),
    "binpack": ("uniform:n=0", "uniform:n=9", "uniform:n=2000"),
    "tsp": ("uniform:n=1", "uniform:n=9", "uniform:n=30000"),
    "hp": ("H", "random:n=9", "random:n=6000"),
    "hp3d": ("random:n=9",),
    "channel": ("random:columns=1", "random:columns=20", "random:columns=300"),
    "ranking": ("random:queries=1,features=1", "random:queries=70,features=30"),
    "trap": ("blocks:n=10", "blocks:n=500"),
    "sort": ("random:n=1", "random:n=200"),
}


def answer(problem, x=None, **fields):
    """A result that no search had to be compiled for."""
    if x is None:
        x = getattr(problem, "initial", problem.space().sample)(np.random.default_rng(0))
    x = np.array(x, np.int64)
    run = {"problem": "p", "instance": None, "method": "m", "status": "feasible", "stop": "finished", "seed": 0}
    figures = {"value": 7, "bound": None, "gap": None, "seconds": 1.0, "compile_seconds": 0, "evaluations": 1}
    solution = problem.label(x) if hasattr(problem, "label") else x
    return hw.Result(**run | figures | {"solution": solution, "x": x, "compiled": False, "subject": problem} | fields)


def drawn(problem, x=None):
    return answer(problem, x).plot(Figure().subplots())


def lines(axis, colour):
    """(n, 2, 2): the segments of a colour."""
    from matplotlib.colors import same_color

    groups = [group for group in axis.collections if same_color(group.get_edgecolor()[0], colour)]
    strokes = [path.vertices for group in groups for path in group.get_paths()]
    return np.concatenate([np.zeros((0, 2)), *strokes]).reshape(-1, 3, 2)[:, :2]


def dots(axis, colour):
    return np.concatenate([line.get_xydata() for line in axis.lines if line.get_color() == colour])


class Bits:
    sense = "max"

    def space(self):
        return hw.Binary(12)

    def objective(self, x):
        return x.sum()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "source"), [(name, source) for name in PROBLEMS for source in SOURCES[name]])
def test_every_problem_draws_its_own_picture_from_the_least_size_to_a_summary(name, source):
    (problem,) = each_instance(name, source)
    assert callable(problem.plot)
    axis = drawn(problem)
    axis.figure.draw_without_rendering()
    assert axis.get_title().startswith("p: 7 (feasible)")


def test_a_tour_joins_its_cities_in_order_and_closes():
    points, tour = np.random.default_rng(0).random((700, 2)), np.random.default_rng(1).permutation(700)
    legs = lines(drawn(hw.TSP(points=points), tour), BLUE)
    assert (legs[:, 0] == points[tour]).all()
    assert (legs[:, 1] == points[np.roll(tour, -1)]).all()


def test_a_tangle_is_sampled_and_says_so():
    axis = drawn(hw.TSP(points=np.random.default_rng(0).random((100_000, 2))), np.arange(100_000))
    assert f"{len(lines(axis, BLUE)):,} legs drawn" in axis.get_title()
    assert len(lines(axis, BLUE)) < 5000


def test_a_matrix_gets_a_map_only_if_one_fits_it():
    rng = np.random.default_rng(0)
    points = rng.random((150, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    placed, error = scaled_to_plane(matrix)
    assert np.linalg.norm(placed[:, None] - placed, axis=2) == pytest.approx(matrix, abs=1e-6)
    assert error < 1e-6
    problem, tour = hw.TSP(matrix=rng.integers(1, 99, (12, 12))), rng.permutation(12)
    assert sum(bar.get_height() for bar in drawn(problem, tour).patches) == problem.objective(tour)


def test_the_dark_edges_are_the_cut():
    (problem,) = each_instance("maxcut", "er:n=20,p=0.3")
    x = np.arange(20) % 3 == 0
    axis = drawn(problem, x)
    blue = {tuple(point) for point in dots(axis, BLUE)}
    assert [(tuple(a) in blue) != (tuple(b) in blue) for a, b in lines(axis, INK)] == [True] * problem.objective(x)


def test_the_matrix_of_a_large_graph_has_an_empty_corner_for_an_independent_set():
    problem = hw.IndependentSet([(a, b) for a in range(60) for b in range(max(a + 1, 40), 100)])
    x = problem.unlabel(range(40))
    shares = drawn(problem, x).collections[0].get_array()
    assert (shares[:30, :30] == 0).all()
    assert (shares[:30, 30:] == 1).all()


@pytest.mark.parametrize(("kind", "moves"), [(hw.HP, "RRRULLLU"), (hw.HP3D, "RULFRDLD")])
def test_a_fold_shows_every_bond_and_contact(kind, moves):
    from matplotlib.colors import to_rgb

    problem = kind("HHHHHHHHP")
    axis = drawn(problem, x := problem.unlabel(moves))
    colours = {tuple(group.get_edgecolor()[0][:3]) for group in axis.collections} | {to_rgb(ORANGE)}
    assert sum(len(lines(axis, colour)) for colour in colours if colour[0] > colour[2]) == -problem.objective(x) > 0
    assert sum(len(lines(axis, colour)) for colour in colours if colour[0] == colour[2]) == 8


def test_items_are_drawn_in_the_units_that_they_were_given_in():
    axis = drawn(hw.Knapsack([0.7, 0.5, 0.5], [0.04, 0.03, 0.02], 0.06), [0, 1, 1])
    assert dots(axis, BLUE).tolist() == [[0.03, 0.5], [0.02, 0.5]]
    assert "weight 0.05 of 0.06" in axis.get_title()
    bars = drawn(hw.BinPacking([0.5, 1.5, 1], 2), [2, 2, 0]).patches
    assert [(round(bar.get_center()[0]), bar.get_y(), bar.get_height()) for bar in bars] == [
        (1, 0, 1.5),
        (1, 1.5, 0.5),
        (2, 0, 1),
    ]


def test_a_channel_joins_each_pin_to_its_track():
    problem = hw.Channel(top=[1, 2, 0], bottom=[0, 1, 2])
    axis = drawn(problem, problem.unlabel([[1, 1, 2, 2], [2, 2, 3, 1]]))
    assert sorted(lines(axis, ORANGE).tolist()) == [[[1, 0], [1, 2]], [[1, 2], [2, 2]], [[2, 2], [2, 3]]]


def test_a_ranking_shows_where_the_relevant_documents_fall():
    problem = hw.Ranking([[3], [2], [1], [1], [2]], [0, 1, 0, 1, 0], [1, 1, 1, 2, 2])
    grid = drawn(problem, problem.unlabel([1])).child_axes[1].collections[0].get_array()
    assert grid.tolist() == [[0, 1, 0], [0, 1, None]]


def test_a_class_with_no_picture_gets_cells_or_dots():
    x = np.arange(12) % 2
    assert drawn(Bits(), x).collections[0].get_array().compressed().tolist() == x.tolist()
    assert dots(drawn(Bits(), [2, 0, 1]), BLUE).tolist() == [[0, 2], [1, 0], [2, 1]]
    key = drawn(Bits(), np.arange(300_000) % 3 == 0).get_legend()
    assert [text.get_text() for text in key.get_texts()] == ["0 (200,000)", "1 (100,000)"]


def test_a_class_may_draw_in_text_or_on_the_axis():
    class Lettered(Bits):
        def draw(self, x):
            return f"{FORMULA}\n{x.sum()}"

    class Plotted(Lettered):
        def plot(self, x, axis):
            axis.set_title(f"{FORMULA} {x.sum()}")
            x[:] = 0

    assert drawn(Lettered(), [1, 1]).texts[0].get_text() == f"{FORMULA}\n2"
    result = answer(Plotted(), [1, 1])
    assert render(result.plot).startswith(b"\x89PNG")
    assert result.plot(Figure().subplots()).get_title() == f"p: 7 (feasible)\n{FORMULA} 2"


def test_a_plot_of_another_shape_is_named_and_does_not_hide_the_answer():
    class Mistaken(Bits):
        def plot(self):
            pass

    with pytest.raises(hw.InputError, match=r"Mistaken needs `def plot\(self, x, axis\)`"):
        drawn(Mistaken())
    assert re.search("7 .feasible.*No picture", answer(Mistaken())._repr_html_(), re.DOTALL)


def test_with_no_solution_the_picture_names_the_broken_rules():
    nearest = hw.Assessment([], 1, [f"{FORMULA} is too heavy"])
    result = dataclasses.replace(answer(Bits()), x=None, value=None, status="unknown", nearest=nearest)
    assert "is too heavy" in result.plot(Figure().subplots()).texts[0].get_text()
    assert "is too heavy" in result._repr_html_()


@pytest.mark.parametrize(
    "make",
    [
        lambda names: hw.TSP(points=[(0, 0), (1, 0), (0, 1)], labels=names),
        lambda names: hw.TSP(matrix=[[0, 1, 90], [90, 0, 1], [1, 90, 0]], labels=names),
        lambda names: hw.Knapsack([1, 2, 3], [3, 2, 1], 9, names=names),
        lambda names: hw.MaxCut([names[:2], names[1:]]),
    ],
)
def test_names_stay_text(make):
    problem = make([FORMULA, MARKUP, "a\x00b"])
    result = answer(problem, problem.space().last(), instance=FORMULA + MARKUP)
    svg = render(result.plot, kind="svg")  # as a formula, the name would raise an error
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert b"nonsense" in svg
    page = result._repr_html_()
    assert (MARKUP in page, "&lt;img src=x&gt;" in page, "$\\" in page) == (False, True, False)
    assert base64.b64decode(re.search('base64,(.*?)"', page)[1]).startswith(b"\x89PNG")


def test_a_result_holds_its_problem_but_does_not_pickle_or_save_it():
    result = hw.maximize(lambda x: x.sum(), hw.Binary(4), "random", evaluations=9, workers=1, compiled=False)
    assert result.subject.objective(result.x) == result.value
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.subject, copy.to_dict()) == (None, result.to_dict())
    assert "subject" not in result.to_dict()


def test_the_command_draws_the_solution_beside_the_progress(tmp_path):
    plot = tmp_path / "run.svg"
    with pytest.raises(SystemExit, match="0"):
        main(["solve", "tsp", "uniform:n=9", "--method", "greedy", "--plot", str(plot)])
    assert ("9 cities" in plot.read_text(), "best value" in plot.read_text()) == (True, True)


def test_matplotlib_loads_only_on_use():
    code = "import sys, hillwise as hw; hw.solve; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
