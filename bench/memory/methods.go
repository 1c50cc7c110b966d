//go:build unix

package main

func init() {
	rows = append(rows, []row{
		{limit: 40, command: "cur tall.csv -k 5 --c out.csv --r out1.csv"},
		{limit: 150, command: "cur long.npy -k 5 --method leverage"},
		{limit: 60, command: "cur tall.csv --pick-rows row7,row9 --pick-columns x1,x2 --method textbook"},
		{limit: 80, command: "cur wide.npy -k 10 --r out.npy"},
		{limit: 80, command: "cur counts.mtx -k 10 --c out.mtx --r out1.mtx"},
		{limit: 500, command: "cur vast.mtx -k 2"},

		{limit: 70, command: "concepts counts.mtx -k 20 --tfidf --model out.npz"},
		{limit: 70, command: "concepts counts.mtx --model out.npz --report out.html"},
		{limit: 70, command: "concepts ratings.csv --triplets 1,2,3 -k 10 --holdout 0.2"},
		{limit: 70, command: "concepts ratings.csv --triplets 1,2,3 -k 5 --predict-ratings --tol 0.01 --model out.npz"},
		{limit: 70, command: "concepts ratings.csv --triplets 1,2 -k 5 --implicit --confidence 3 --regularization 10 --tol 0.01 --model out.npz"},
		{limit: 70, command: "concepts tall.csv -k 5 --report out.html --color name"},
		{limit: 70, command: "concepts wide.npy -k 5 --model out.npz"},
		{limit: 500, command: "concepts vast.mtx -k 2"},
		{limit: 60, command: "similar ratings.npz --like-row u7 --top 1000000"},
		{limit: 60, command: "recommend ratings.npz --query i0=5"},
		{limit: 80, command: "recommend ratings.npz --all --top 100 -o out.csv"},

		{limit: 40, command: "eigen gram.npy --vectors out.npy --vectors-imag out1.npy"},
		{limit: 40, command: "eigen gram.npy -k 2 --solver power"},
		{limit: 40, command: "eigen general.npy --vectors out.npy --vectors-imag out1.npy"},
		{limit: 500, command: "eigen vast.mtx -k 1 --symmetry yes"},

		{limit: 40, command: "autoencoder tall.npy --hidden 64 --epochs 1 --scores out.npy --history out.csv --report out.html"},
		{limit: 50, command: "autoencoder wide.npy --epochs 2 --vectors out.npy --scores out1.npy --model out.npz"},
		{limit: 50, command: "autoencoder counts.mtx --epochs 1 --batch 32 --learning-rate 0.1 --columns 1-500"},

		{limit: 70, command: "kpca tall.npy -k 3 --landmarks 200 --scores out.npy --model out.npz"},
		{limit: 70, command: "mds wide.npy -k 3 --distance euclidean --scores out.npy --report out.html"},

		{limit: 70, command: "nmf counts.mtx -k 8 --tfidf --iterations 5 --scores out.npy --report out.html"},
		{limit: 70, command: "nmf counts.mtx -k 4 --loss kl --iterations 4 --model out.npz"},

		{limit: 40, command: "famd survey.csv -k 3 --scores out.csv --model out.npz"},
		{limit: 40, command: "mca survey.csv --columns q0:q7 -k 3 --report out.html"},
		{limit: 70, command: "ca counts.mtx -k 5 --scores out.npy"},

		{limit: 60, command: "image compress photo.png --psnr 25 -o out.npz"},
		{limit: 60, command: "image restore photo.npz -o out.jpg"},

		{limit: 50, command: "pca tall.npy -k 10 --plots out --plot-format png"},
		{limit: 100, command: "pca wide.csv -k 3 --report out.html --color x7"},
		{limit: 60, command: "svd counts.mtx -k 20 --report out.html --plots out"},
		{limit: 60, command: "pca wide.npy -k 10 --shape 250x200 --component-sheet out.png --reconstruction-sheet out1.jpg"},
	}...)
}
