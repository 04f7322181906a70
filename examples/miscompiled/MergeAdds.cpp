// A pass plugin with a bug, for docs/miscompiled.md: (x + a) + b becomes x + (a + b), and keeps `nsw` even if a + b wraps.

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace PatternMatch;

namespace {
struct MergeAdds : PassInfoMixin<MergeAdds> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F)) {
      Value *X;
      const APInt *A, *B;
      if (match(&I, m_NSWAdd(m_NSWAdd(m_Value(X), m_APInt(A)), m_APInt(B)))) {
        I.setOperand(1, ConstantInt::get(I.getType(), *A + *B));
        I.setOperand(0, X);
      }
    }
    return PreservedAnalyses::none();
  }
};

void registerPass(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
    if (Name == "merge-adds")
      Passes.addPass(MergeAdds());
    return Name == "merge-adds";
  });
  Builder.registerPipelineEarlySimplificationEPCallback([](ModulePassManager &Passes, auto, auto) {
    Passes.addPass(createModuleToFunctionPassAdaptor(MergeAdds()));
  });
}
} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "MergeAdds", "1", registerPass};
}
