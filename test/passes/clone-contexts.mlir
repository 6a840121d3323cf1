// RUN: gpu-rewrite-opt %s --gpurw-clone-contexts | FileCheck %s

// CHECK-LABEL: llvm.func @leaf()
// CHECK-NEXT:    llvm.call @leaf()
// CHECK-LABEL: llvm.func internal @leaf_in_second() attributes {gpurw.context = @second}
// CHECK-NEXT:    llvm.call @leaf_in_second()
// CHECK-LABEL: llvm.func internal @leaf_in_first() attributes {gpurw.context = @first}
// CHECK-NEXT:    llvm.call @leaf_in_first()
llvm.func @leaf() {
  llvm.call @leaf() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func internal @middle_in_first()
// CHECK-NEXT:    llvm.call @leaf_in_first()
llvm.func @middle() {
  llvm.call @leaf() : () -> ()
  llvm.return
}

llvm.func @external()

// CHECK-LABEL: llvm.func @first()
// CHECK-NEXT:    llvm.call @middle_in_first()
// CHECK-NEXT:    llvm.call @leaf_in_first()
// CHECK-NEXT:    llvm.call @external()
llvm.func @first() attributes {gpurw.kernel} {
  llvm.call @middle() : () -> ()
  llvm.call @leaf() : () -> ()
  llvm.call @external() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @second()
// CHECK-NEXT:    llvm.call @leaf_in_second()
llvm.func @second() attributes {gpurw.kernel} {
  llvm.call @leaf() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @host()
// CHECK-NEXT:    llvm.call @middle()
llvm.func @host() {
  llvm.call @middle() : () -> ()
  llvm.return
}
