// Python workloads, with NumPy.
#include "testing/python_project.hpp"

namespace kduel {
namespace {

using ::testing::StartsWith;

class in_python : public python_project {
 protected:
  void SetUp() override { need_python("import numpy"); }

  /// bench.py, with a workload `w` of the axis `n`.
  void declare(std::string_view rest, std::string_view axes = "n=[1000]") const {
    write("bench.py", fmt::format("import kduel\nimport numpy as np\nw = kduel.Workload('w', {})\n{}", axes, rest));
  }

  /// The same, where the right answer is twice the input `x`.
  void declare_doubling(std::string_view variants) const {
    declare(fmt::format(R"py(
w.inputs(lambda n: np.random.rand(n))
@w.variant
def right(x): return 2 * x
{})py",
                        variants));
  }
};

TEST_F(in_python, runs_its_starter_from_an_installation_with_or_without_a_sweep) {
  call({KDUEL_CMAKE, "--install", build_folder(), "--prefix", top / "first"});
  fs::rename(top / "first", top / "moved here");
  program = top / "moved here/bin/kduel";
  expect(0, {"init", "mine", "--python"});
  for (const char* file : {"mine.json", "mine.py"}) {
    expect(0, {"run", file, "--budget", "0.1", "-o", "r.json"});
    const case_result first = load().cases.at(0);
    EXPECT_EQ(first.id.workload, "mine");
    EXPECT_EQ(first.sides.at(1).against, "by_sorting");
    EXPECT_TRUE(first.sides.at(1).paired);
  }
  EXPECT_THAT(load().environment.compiler, StartsWith("Python 3."));
  EXPECT_THAT(expect(0, {"list", "mine.py"}).out, HasSubstr("by_sorting, by_partition"));
  fs::rename(folder / "r.json", folder / "baseline.json");
  expect(0, {"gate", "mine.py", "--baseline", "baseline.json", "--threshold", "900%", "--budget", "0.1"});
}

TEST_F(in_python, finds_every_kind_of_wrong_result) {
  declare_doubling(R"py(
@w.variant
def other_shape(x): return (2 * x).reshape(2, -1)
@w.variant
def other_type(x): return (2 * x).astype(np.float32)
@w.variant
def two_arrays(x): return 2 * x, x
@w.variant
def changes_input(x):
    doubled = 2 * x
    x[7] = 0
    return doubled
kept = {}
@w.variant
def returns_the_last(x):
    if kept.get("first") != x[0]:
        kept.update(first=x[0], answer=2 * x)
    return kept["answer"]
@w.variant(setup=lambda x: np.multiply(x, 2).size and None)
def empty_that_held_it(x): return np.empty_like(x)
@w.variant
def copies_the_first(x): return kept.setdefault("answer", 2 * x).copy()
@w.variant(setup=lambda x: (x, np.empty_like(x)))
def rewrites_one_output(x, out): return np.multiply(x, 2, out=out)
)py");
  run_bench(3);
  EXPECT_EQ(fate_of("other_shape"), "wrong: output has the shape (2, 500), expected (1000)");
  EXPECT_EQ(fate_of("other_type"), "wrong: output holds f32, expected f64");
  EXPECT_EQ(fate_of("two_arrays"), "wrong: it returned 2 arrays, expected 1");
  EXPECT_EQ(fate_of("changes_input"), "wrong: it changed its input x");
  EXPECT_THAT(fate_of("returns_the_last"), StartsWith("wrong"));
  EXPECT_THAT(fate_of("empty_that_held_it"), StartsWith("wrong"));
  EXPECT_THAT(fate_of("copies_the_first"), StartsWith("wrong: on inputs from another seed"));
  EXPECT_EQ(fate_of("rewrites_one_output"), "ok");
  EXPECT_EQ(fate_of("right"), "ok");
}

TEST_F(in_python, checks_every_launch_of_an_array_that_it_compares_where_it_lies) {
  declare(R"py(
import itertools, mmap
w.inputs(lambda: np.random.rand(1024))
w.variant(lambda x: 2 * x, name="right")
page = np.frombuffer(mmap.mmap(-1, 8192))
calls = itertools.count()
w.variant(lambda x: np.multiply(x, 2, out=page), name="aligned")
w.variant(lambda x: np.multiply(x, 2, out=page) if next(calls) != 20 else page, name="skips_one")
w.variant(lambda x: np.multiply(x, 2, out=page)[:1024 - (next(calls) == 20)], name="once_short")
)py");
  run_bench(3, {"--soak", "30"});
  EXPECT_EQ(fate_of("aligned"), "ok");
  EXPECT_THAT(fate_of("skips_one"), StartsWith("wrong"));
  EXPECT_EQ(fate_of("once_short"), "wrong: output has the shape (1023), expected (1024)");
}

TEST_F(in_python, tells_a_side_that_remembers_its_inputs_from_one_that_starts_cold) {
  declare(R"py(
import os, time
w.inputs(lambda n: open("evicted", "w").close() or np.random.rand(n))
w.variant(lambda x: 2 * x, name="right")
kept = {}
def once_for(key, x):
    if key not in kept:
        time.sleep(0.05)
        kept[key] = 2 * x
    return kept[key].copy()
w.variant(lambda x: once_for(x[0], x), name="by_content")
w.variant(lambda x: once_for(id(x), x), name="by_identity", setup=lambda x: kept.setdefault(-id(x), x))
@w.variant
def cold(x):
    if os.path.exists("evicted"):
        os.remove("evicted")
        time.sleep(0.05)
    return 2 * x
)py");
  run_bench(4);
  EXPECT_THAT(fate_of("by_content"), HasSubstr("seems to remember them"));
  EXPECT_THAT(fate_of("by_identity"), HasSubstr("seems to remember them"));
  EXPECT_EQ(fate_of("cold"), "ok");
}

TEST_F(in_python, lays_an_exception_to_its_side_and_shows_the_traceback) {
  declare_doubling(R"py(
def helper(): raise ValueError("no such block size")
@w.variant
def raises(x): return helper()
@w.variant
def skips(x): kduel.skip("too small")
@w.variant
def exits(x): raise SystemExit(0)
@w.variant
def returns_text(x): return "done"
)py");
  const finished ran = run_bench(4);
  EXPECT_THAT(ran.err, HasSubstr("def raises(x): return helper()"));
  EXPECT_THAT(ran.err, Not(HasSubstr("_player.py")));
  EXPECT_THAT(fate_of("raises"), HasSubstr("ValueError: no such block size (bench.py:9, in helper)"));
  EXPECT_EQ(fate_of("skips"), "skipped: too small");
  EXPECT_THAT(fate_of("exits"), StartsWith("error"));
  EXPECT_THAT(fate_of("returns_text"), HasSubstr("it returned a str"));
  EXPECT_EQ(fate_of("right"), "ok");
}

TEST_F(in_python, names_what_is_missing) {
  write("bench.py", "import no_such_module\n");
  EXPECT_THAT(run_bench(4).err, HasSubstr("No module named 'no_such_module'"));
  write("bench.py", "import kduel\n");
  EXPECT_THAT(run_bench(4).err, HasSubstr("makes no kduel.Workload"));
  write("sweep.json", R"({"source": "bench.py", "python": "python9"})");
  EXPECT_THAT(expect(4, {"run", "sweep.json"}).err, HasSubstr("python9 was not found"));
  write("sweep.json", R"({"source": "bench.py", "defines": {"A": 1}})");
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr("have no effect"));
}

TEST_F(in_python, does_not_time_out_a_first_call_that_compiles) {
  declare_doubling(R"py(
import functools, time
compile_once = functools.cache(lambda: time.sleep(1.5))
@w.variant
def compiles(x): return compile_once() or 2 * x
)py");
  run_bench(0, {"--timeout", "0.7"});
}

TEST_F(in_python, holds_a_narrow_result_against_a_precise_reference) {
  declare(R"py(
w.inputs(lambda n: np.random.rand(n).astype(np.float32))
w.reference(lambda x: (x.astype(np.float64) / 3, np.arange(3)))
w.within(relative=1e-6)
w.variant(lambda x: (x / 3, np.arange(3, dtype=np.int8)), name="close")
w.variant(lambda x: ((x / 3).astype(np.float16), np.arange(3)), name="rough")
w.variant(lambda x: (x / 3, np.array([0, 1, 3])), name="other_index")
)py");
  run_bench(3);
  EXPECT_EQ(fate_of("close"), "ok");
  EXPECT_GT(load().cases.at(0).sides.at(0).tolerance_used, 0.001);
  EXPECT_EQ(load().cases[0].bytes, 4000 + 4000 + 3) << "the floor moves what the sides do";
  EXPECT_THAT(fate_of("rough"), StartsWith("wrong: output0"));
  EXPECT_THAT(fate_of("other_index"), StartsWith("wrong: output1[2]"));
}

TEST_F(in_python, keeps_the_strides_and_the_structure_of_its_arguments) {
  declare(R"py(
@w.inputs
def views(n, kind):
    x = np.random.randint(100, size=(n, 6)).astype(kind)
    return x[::-2, 1::2], {"t": x.T, "rows": [np.broadcast_to(x[0], (4, 6)), x[:0]]}, np.complex64(x[0, 0]), "text"
def check(x, more, number, text):
    assert x.strides[0] < 0 and x.flags.writeable and more["t"].flags.f_contiguous and text == "text"
    assert (x == more["t"].T[::-2, 1::2]).all() and (more["rows"][0] == more["t"][:, 0]).all()
    return x, more["t"], more["rows"], number
w.variant(check, name="views")
w.variant(lambda x, more, number, text: [x.copy(), more["t"].copy(), [r.copy() for r in more["rows"]], number],
          name="copies")
w.variant(lambda x, more, number, text: [x[::-1], more["t"], more["rows"], number], name="reversed")
)py",
          "n=[50], kind=[np.int16, np.complex64]");
  run_bench(3, {"--check-only"});
  EXPECT_EQ(to_string(load().cases.at(1).id.axes), "n=50 kind=complex64");
  for (const auto& one : load().cases) {
    EXPECT_EQ(one.find_side("views")->status, side_status::ok) << one.find_side("views")->message;
    EXPECT_EQ(one.find_side("copies")->status, side_status::ok);
    EXPECT_EQ(one.find_side("reversed")->status, side_status::wrong);
  }
}

TEST_F(in_python, takes_rows_in_any_order_and_shapes_that_follow_the_data) {
  declare(R"py(
w.inputs(lambda n: np.random.randint(n, size=np.random.randint(n, 2 * n)))
w.any_order(0, 1)
@w.variant
def in_order(x):
    keys, counts = np.unique(x, return_counts=True)
    return keys, np.stack([counts, -counts], axis=1)
w.variant(lambda x: [column[::-1] for column in in_order(x)], name="backwards")
w.variant(lambda x: (in_order(x)[0], in_order(x)[1][::-1]), name="torn")
)py",
          "n=[300000]");
  run_bench(3, {"--check-only", "--soak", "1"});
  EXPECT_EQ(fate_of("backwards"), "ok");
  EXPECT_THAT(fate_of("torn"), StartsWith("wrong"));
}

TEST_F(in_python, restores_what_is_changed_in_place) {
  declare(R"py(
w.inputs(lambda n: np.random.rand(2 * n)[::2])
w.in_place("x")
@w.reference
def sort(x): x.sort()
w.variant(lambda x: x.sort(kind="stable") or x, name="returns_it")
w.variant(lambda x: None, name="idle")
)py");
  run_bench(3);
  EXPECT_EQ(fate_of("returns_it"), "ok");
  EXPECT_THAT(fate_of("idle"), StartsWith("wrong: x["));
}

TEST_F(in_python, lets_the_workload_judge_a_tie) {
  declare(R"py(
w.inputs(lambda n: np.random.randint(5, size=n))
w.accept(lambda given, right, x: x[given] == x[right])
w.variant(lambda x: x.argmax(), name="first")
w.variant(lambda x: len(x) - 1 - x[::-1].argmax(), name="last")
w.variant(lambda x: x.argmin(), name="least")
)py");
  run_bench(3);
  EXPECT_EQ(fate_of("last"), "ok");
  EXPECT_THAT(fate_of("least"), HasSubstr("its own check rejects it"));
}

TEST_F(in_python, has_steps_notes_flops_skips_and_files) {
  declare(R"py(
w.inputs(lambda n: np.random.rand(n))
w.skip_if(lambda n: n > 4, "too large")
w.flops(lambda n: 2 * n)
w.reference(lambda x: 2 * x)
@w.variant(setup=lambda x: (x, np.empty_like(x)), before_each=lambda x, out: out.fill(0), collect=lambda box: box[0]())
def stepped(x, out, *, n):
    kduel.note("sum", float(x.sum()) + n)
    out += 2 * x
    return [lambda: out]
)py",
          "n=[4, 8]");
  call({interpreter, "-c", "import numpy; numpy.save('x.npy', numpy.arange(4.0))"});
  write("sweep.json", R"({"source": "bench.py", "budget": 0.05, "inputs": {"x": "x.npy"}})");
  expect(0, {"run", "sweep.json", "-o", "r.json"});
  const auto cases = load().cases;
  EXPECT_EQ(to_string(cases.at(0).sides.at(0).notes), "sum=10");
  EXPECT_TRUE(cases[0].sides[0].before_each_s && cases[0].sides[0].collect_s);
  EXPECT_EQ(cases[0].flops, 8);
  EXPECT_TRUE(cases.at(1).is_skipped());
  EXPECT_THAT(expect(4, {"run", "sweep.json", "-a", "n=3"}).out, HasSubstr("x.npy holds 4 f64"));
}

TEST_F(in_python, imports_once_for_a_sweep_and_once_for_its_confirmations) {
  declare(R"py(
import time
open("imports", "a").write("i")
w.inputs(lambda n: np.random.rand(n))
w.variant(lambda x: 2 * x, name="quick")
w.variant(lambda x: time.sleep(0.002) or 2 * x, name="slow")
)py",
          "n=range(1, 51)");
  run_bench(0);
  EXPECT_TRUE(load().cases.at(49).sides.at(1).paired.value().confirmed);
  EXPECT_EQ(read("imports").size(), 2 * 3) << "the keeper and two sides";
}

TEST_F(in_python, makes_the_same_inputs_from_the_same_seed) {
  declare("import random\nw.inputs(lambda n: np.random.rand(n) + random.random())\nw.variant(np.negative)\n");
  const auto digest = [&](const char* seed) {
    run_bench(0, {"--check-only", "--seed", seed});
    return load().cases.at(0).input_digest;
  };
  const std::string first = digest("1");
  EXPECT_EQ(digest("1"), first);
  EXPECT_NE(digest("2"), first);
}

TEST_F(in_python, does_not_tune_an_axis_that_would_reach_candidates_through_shared_inputs) {
  declare("w.inputs(lambda n, block: (np.random.rand(n), block))\nw.variant(lambda x, block: -x, name='v')\n",
          "n=[10], block=[1, 2]");
  write("sweep.json", R"({"source": "bench.py", "tune": "block"})");
  EXPECT_THAT(expect(2, {"tune", "sweep.json"}).err, HasSubstr("`inputs` must not take this axis"));
}

TEST_F(in_python, runs_its_variants_in_one_player_where_it_must) {
  declare_doubling("w.variant(lambda x: x + x, name='adds')\nw.variant(lambda x: x, name='same')\n");
  variables.emplace_back("KDUEL_ONE_PLAYER=1");
  run_bench(3);
  EXPECT_EQ(fate_of("adds"), "ok");
  EXPECT_THAT(fate_of("same"), StartsWith("wrong"));
}

}  // namespace
}  // namespace kduel
