//===- Remarks.h - What a pass did and declined -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_UTILS_REMARKS_H
#define HLOGPU_TRANSFORMS_UTILS_REMARKS_H

#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {

/// Says that the pass called `pass` has done `what` to the op at `loc`.
inline void reportDone(StringRef pass, Location loc, const Twine &what) {
  remark::passed(loc, remark::RemarkOpts::name("Rewritten").category(pass))
      << remark::add("{0}", what.str());
}

/// Says why the pass called `pass` left the op at `loc` alone, or apart from
/// `neighbour` if the reason is about the pair.
inline void reportDeclined(StringRef pass, Location loc, const Twine &reason,
                           LocationAttr neighbour = {}) {
  auto report =
      remark::missed(loc, remark::RemarkOpts::name("Declined").category(pass));
  if (!report)
    return;
  report << remark::reason("{0}", reason.str());
  if (neighbour)
    report << remark::detail::Remark::Arg("With", Attribute(neighbour));
}

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_UTILS_REMARKS_H
