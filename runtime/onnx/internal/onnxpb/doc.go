// Package onnxpb holds the types of onnx.proto, from ONNX 1.24.0 (Apache-2.0). To generate them again:
//
//	protoc -o onnx.pb onnx.proto
//	protoc --descriptor_set_in=onnx.pb --go_out=. onnx.proto \
//		--go_opt=paths=source_relative,Monnx.proto=pushdown/runtime/onnx/internal/onnxpb
package onnxpb
