// RUN: hlogpu-opt %s --hlogpu-simplify=max-inlined-ops=12 --split-input-file \
// RUN:   --verify-diagnostics

func.func private @even() {
  call @odd() : () -> ()
  return
}

func.func private @odd() {
  // expected-error @+1 {{cannot inline 'even': the call is recursive}}
  call @even() : () -> ()
  return
}

func.func @main() {
  call @even() : () -> ()
  return
}

// -----

func.func private @once() {
  return
}

func.func private @twice() {
  call @once() : () -> ()
  call @once() : () -> ()
  return
}

func.func @main() {
  // expected-error @+1 {{cannot inline 'twice': the program would have more than 12 ops}}
  call @twice() : () -> ()
  call @twice() : () -> ()
  return
}
