target datalayout = "e-i64:64-n8:16:32:64"

define noundef <2 x i33> @f(ptr noundef readonly captures(address) %other) local_unnamed_addr nofree nosync memory(read) {
entry:
  call void @escape(ptr %other) nofree nosync memory(read)
  ret <2 x i33> zeroinitializer
}

declare void @escape(ptr) local_unnamed_addr
