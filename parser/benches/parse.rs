//! How fast IR is parsed and verified: `cargo bench -p tv-parser -- [FILE...]`.
//!
//! Without files it reads copies of one function of the kind that clang writes. Each figure is the best of many runs.

use std::hint::black_box;
use std::time::{Duration, Instant};

const FUNCTION: &str = "
; Function Attrs: nounwind uwtable
define dso_local i32 @sum(ptr noundef readonly captures(none) %items, i64 noundef %count) local_unnamed_addr #0 {
entry:
  %empty = icmp eq i64 %count, 0
  br i1 %empty, label %for.end, label %for.body

for.body:                                         ; preds = %entry, %for.body
  %index = phi i64 [ %index.next, %for.body ], [ 0, %entry ]
  %total = phi i32 [ %add, %for.body ], [ 0, %entry ]
  %weight = getelementptr inbounds nuw %struct.item, ptr %items, i64 %index, i32 1
  %0 = load i32, ptr %weight, align 4, !tbaa !0
  %call = tail call i32 @scale(i32 noundef %0) #0
  %add = add nsw i32 %call, %total
  %index.next = add nuw i64 %index, 1
  %done = icmp eq i64 %index.next, %count
  br i1 %done, label %for.end, label %for.body

for.end:                                          ; preds = %for.body, %entry
  %result = phi i32 [ 0, %entry ], [ %add, %for.body ]
  ret i32 %result
}
";

const REST: &str = "
%struct.item = type { ptr, i32 }
declare i32 @scale(i32 noundef)
attributes #0 = { nounwind uwtable \"target-cpu\"=\"x86-64\" }
!0 = !{!1, !1, i64 0}
!1 = !{!\"int\", !2, i64 0}
!2 = !{!\"Simple C/C++ TBAA\"}
";

/// The time that `work` takes, without that of freeing its result.
fn best<T>(mut work: impl FnMut() -> T) -> Duration {
    let start = Instant::now();
    let mut best = Duration::MAX;
    while start.elapsed() < Duration::from_secs(2) {
        let run = Instant::now();
        let result = black_box(work());
        best = best.min(run.elapsed());
        drop(result);
    }
    best
}

fn report(name: &str, text: &str) -> Result<(), tv_parser::Error> {
    let module = tv_parser::parse_module(name, text)?;
    let parsing = best(|| tv_parser::parse_module(name, text));
    let printing = best(|| module.to_string());
    let rate = text.len() as f64 / 1e6 / parsing.as_secs_f64();
    let ratio = printing.as_secs_f64() / parsing.as_secs_f64();
    println!("{name}: {} bytes in {parsing:.1?}, {rate:.0} MB/s; printing takes {ratio:.2} times as long", text.len());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    for file in &files {
        report(file, &std::fs::read_to_string(file)?)?;
    }
    if files.is_empty() {
        let copies =
            |count| (0..count).map(|n| FUNCTION.replace("@sum", &format!("@sum{n}"))).collect::<String>() + REST;
        report("one function", &copies(1))?;
        report("1,000 functions", &copies(1000))?;
    }
    Ok(())
}
