// A pass plugin of small folds, each with a right version and a mistaken one. bench/planted.py measures how soon
// `tv fuzz` finds the mistakes.
//
// Every pass here makes every fold. `planted` makes all mistakes, `planted-NAME` one, and `planted-none` none.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace PatternMatch;

namespace {
// A fold gives the value that replaces the instruction, the instruction itself if it was changed in place, or null.
using Fold = Value *(Instruction &I, IRBuilder<> &Build, bool Mistaken);

// (x + a) + b is x + (a + b). The mistake keeps `nsw` although a + b wraps.
Value *addAdd(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  const APInt *A, *B;
  if (!match(&I, m_Add(m_Add(m_Value(X), m_APInt(A)), m_APInt(B))))
    return nullptr;
  bool Wraps;
  APInt Sum = A->sadd_ov(*B, Wraps);
  bool NSW = match(&I, m_NSWAdd(m_NSWAdd(m_Value(), m_Value()), m_Value())) && (Mistaken || !Wraps);
  return Build.CreateAdd(X, ConstantInt::get(I.getType(), Sum), "", false, NSW);
}

// x * 2^k is x << k. The mistake keeps `nsw` when 2^k is the signed minimum.
Value *mulShift(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  const APInt *A;
  if (!match(&I, m_Mul(m_Value(X), m_Power2(A))))
    return nullptr;
  bool NSW = I.hasNoSignedWrap() && (Mistaken || !A->isMinSignedValue());
  return Build.CreateShl(X, A->logBase2(), "", I.hasNoUnsignedWrap(), NSW);
}

// Two zero extensions compare as what they extend. The mistake keeps a signed predicate.
Value *signedness(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X, *Y;
  CmpPredicate P;
  if (!match(&I, m_ICmp(P, m_ZExt(m_Value(X)), m_ZExt(m_Value(Y)))) || X->getType() != Y->getType())
    return nullptr;
  return Build.CreateICmp(Mistaken ? CmpInst::Predicate(P) : ICmpInst::getUnsignedPredicate(P), X, Y);
}

// zext (trunc x) is x & mask. The mistake holds the mask in 32 bits, which is too few from `i33` on.
Value *width(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  if (!match(&I, m_ZExt(m_Trunc(m_Value(X)))) || X->getType() != I.getType())
    return nullptr;
  unsigned Kept = I.getOperand(0)->getType()->getScalarSizeInBits();
  return Build.CreateAnd(X, APInt::getLowBitsSet(I.getType()->getScalarSizeInBits(), Mistaken ? std::min(Kept, 32u) : Kept));
}

// The negation of a comparison is the inverse comparison. The mistake inverts it in place although it has other uses.
Value *oneUse(Instruction &I, IRBuilder<> &, bool Mistaken) {
  Value *X;
  if (!match(&I, m_Not(m_Value(X))) || !isa<ICmpInst>(X) || (!Mistaken && !X->hasOneUse()))
    return nullptr;
  cast<ICmpInst>(X)->setPredicate(cast<ICmpInst>(X)->getInversePredicate());
  return X;
}

// c ? x : 0 is x & sext c. The mistake lets the poison of an x that was not chosen through.
Value *selectPoison(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *C, *X;
  if (!match(&I, m_Select(m_Value(C), m_Value(X), m_ZeroInt())) || C->getType()->isVectorTy() != I.getType()->isVectorTy())
    return nullptr;
  return Build.CreateAnd(Mistaken ? X : Build.CreateFreeze(X), Build.CreateSExt(C, I.getType()));
}

// (x >> a) >> b is x >> (a + b). The mistake gives zero for an arithmetic shift by the width or more.
Value *shifts(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  const APInt *A, *B;
  unsigned Bits = I.getType()->getScalarSizeInBits();
  if (!match(&I, m_AShr(m_AShr(m_Value(X), m_APInt(A)), m_APInt(B))) || A->uge(Bits) || B->uge(Bits))
    return nullptr;
  uint64_t Sum = A->getZExtValue() + B->getZExtValue();
  if (Mistaken && Sum >= Bits)
    return Constant::getNullValue(I.getType());
  return Build.CreateAShr(X, std::min<uint64_t>(Sum, Bits - 1));
}

// (x + y) - (x + z) is y - z. The mistake swaps the two where x is the right operand of both sums.
Value *operandOrder(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X, *Y, *Z;
  if (match(&I, m_Sub(m_Add(m_Value(X), m_Value(Y)), m_Add(m_Deferred(X), m_Value(Z)))))
    return Build.CreateSub(Y, Z);
  if (match(&I, m_Sub(m_Add(m_Value(Y), m_Value(X)), m_Add(m_Value(Z), m_Deferred(X)))))
    return Mistaken ? Build.CreateSub(Z, Y) : Build.CreateSub(Y, Z);
  return nullptr;
}

// An element of a shuffle is one of its operands'. The mistake takes the second operand's first for the first's last.
Value *vectors(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X, *Y;
  ArrayRef<int> Mask;
  uint64_t Index;
  if (!match(&I, m_ExtractElt(m_Shuffle(m_Value(X), m_Value(Y), m_Mask(Mask)), m_ConstantInt(Index))) ||
      !isa<FixedVectorType>(X->getType()) || Index >= Mask.size() || Mask[Index] < 0)
    return nullptr;
  int Lanes = cast<FixedVectorType>(X->getType())->getNumElements(), Lane = Mask[Index];
  if (Mistaken ? Lane <= Lanes : Lane < Lanes)
    return Build.CreateExtractElement(X, std::min(Lane, Lanes - 1));
  return Build.CreateExtractElement(Y, Lane - Lanes);
}

// -(x - y) is y - x if the sign of a zero does not matter. The mistake asks for `nnan` in place of `nsz`.
Value *signedZero(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X, *Y;
  if (I.getOpcode() != Instruction::FNeg || !match(I.getOperand(0), m_FSub(m_Value(X), m_Value(Y))))
    return nullptr;
  if (!I.hasNoNaNs() || !(Mistaken || I.hasNoSignedZeros()))
    return nullptr;
  return Build.CreateFSub(Y, X);
}

// A load gives what was stored there. The mistake takes a store at another offset for one that does not overlap.
Value *memory(Instruction &I, IRBuilder<> &, bool Mistaken) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return nullptr;
  const DataLayout &Layout = I.getDataLayout();
  for (Instruction *Before = I.getPrevNode(); Before; Before = Before->getPrevNode()) {
    auto *Store = dyn_cast<StoreInst>(Before);
    if (!Store || !Store->isSimple()) {
      if (Before->mayWriteToMemory())
        return nullptr;
      continue;
    }
    if (Store->getPointerOperand() == Load->getPointerOperand())
      return Store->getValueOperand()->getType() == I.getType() ? Store->getValueOperand() : nullptr;
    std::optional<int64_t> Offset = Store->getPointerOperand()->getPointerOffsetFrom(Load->getPointerOperand(), Layout);
    if (!Offset || *Offset < (Mistaken ? 1 : int64_t(Layout.getTypeStoreSize(I.getType()).getFixedValue())))
      return nullptr;
  }
  return nullptr;
}

// A call that is not used and writes nothing can go. The mistake forgets that it may never return.
Value *calls(Instruction &I, IRBuilder<> &, bool Mistaken) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !I.use_empty() || I.getType()->isVoidTy() || Call->isConvergent() || !Call->onlyReadsMemory() ||
      !Call->doesNotThrow() || !(Mistaken || Call->willReturn()))
    return nullptr;
  return PoisonValue::get(I.getType());
}

// A division by a constant that cannot trap moves above its branch. The mistake forgets the signed minimum over -1.
Value *speculation(Instruction &I, IRBuilder<> &, bool Mistaken) {
  Value *X;
  const APInt *A;
  BasicBlock *Above = I.getParent()->getSinglePredecessor();
  if (!Above || !isa<BranchInst>(Above->getTerminator()) || !match(&I, m_SDiv(m_Value(X), m_APInt(A))) || A->isZero() ||
      (!Mistaken && A->isAllOnes()) || (isa<Instruction>(X) && cast<Instruction>(X)->getParent() == I.getParent()))
    return nullptr;
  I.moveBefore(Above->getTerminator()->getIterator());
  return &I;
}

// x > a && x < b is a test of x - (a + 1). The mistake forgets that no x lies between them if they are equal.
Value *edgeConstant(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  const APInt *A, *B;
  if (!match(&I, m_c_And(m_SpecificICmp(ICmpInst::ICMP_UGT, m_Value(X), m_APInt(A)),
                         m_SpecificICmp(ICmpInst::ICMP_ULT, m_Deferred(X), m_APInt(B)))) ||
      (Mistaken ? A->ugt(*B) : A->uge(*B)))
    return nullptr;
  Value *Shifted = Build.CreateSub(X, ConstantInt::get(X->getType(), *A + 1));
  return Build.CreateICmpULT(Shifted, ConstantInt::get(X->getType(), *B - *A - 1));
}

// Of two adjacent loads of one address the second can go. The mistake keeps a `!range` that only the first had.
Value *metadata(Instruction &I, IRBuilder<> &, bool Mistaken) {
  auto *Load = dyn_cast<LoadInst>(&I), *First = dyn_cast_or_null<LoadInst>(I.getPrevNode());
  if (!Load || !First || !Load->isSimple() || !Load->isIdenticalTo(First))
    return nullptr;
  if (!Mistaken)
    First->dropPoisonGeneratingMetadata();
  return First;
}

// A dereferenceable parameter is not null. The mistake says so of `dereferenceable_or_null` too.
Value *attributes(Instruction &I, IRBuilder<> &Build, bool Mistaken) {
  Value *X;
  if (!match(&I, m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(X), m_Zero())) || !isa<Argument>(X) ||
      !X->getType()->isPointerTy() || NullPointerIsDefined(I.getFunction(), X->getType()->getPointerAddressSpace()))
    return nullptr;
  auto *P = cast<Argument>(X);
  return P->getDereferenceableBytes() || (Mistaken && P->getDereferenceableOrNullBytes()) ? Build.getFalse() : nullptr;
}

const std::pair<StringRef, Fold *> Folds[] = {
    {"add-add", addAdd},
    {"mul-shift", mulShift},
    {"signedness", signedness},
    {"width", width},
    {"one-use", oneUse},
    {"select-poison", selectPoison},
    {"shifts", shifts},
    {"operand-order", operandOrder},
    {"vectors", vectors},
    {"signed-zero", signedZero},
    {"memory", memory},
    {"calls", calls},
    {"speculation", speculation},
    {"edge-constant", edgeConstant},
    {"metadata", metadata},
    {"attributes", attributes},
};

struct Planted : PassInfoMixin<Planted> {
  // The name of the one mistake to make; empty for all.
  std::string Mistake;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    SmallVector<WeakTrackingVH> Operands;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      IRBuilder<> Build(&I);
      for (auto [Name, Apply] : Folds) {
        Value *New = Apply(I, Build, Mistake.empty() || Mistake == Name);
        if (New && New != &I) {
          Operands.append(I.op_begin(), I.op_end());
          I.replaceAllUsesWith(New);
          I.eraseFromParent();
        }
        if (New)
          break;
      }
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
    return PreservedAnalyses::none();
  }
};

void registerPass(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
    if (!Name.consume_front("planted") || !(Name.empty() || Name.consume_front("-")))
      return false;
    Passes.addPass(Planted{{}, Name.str()});
    return Name.empty() || Name == "none" || any_of(Folds, [&](auto &Fold) { return Fold.first == Name; });
  });
}
} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Planted", "1", registerPass};
}
